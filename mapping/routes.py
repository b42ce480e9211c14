"""Routes over the experience map, quickest first."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from lingodroids.geometry import Floats
from lingodroids.mapping.experience_map import ExperienceMap


class Routes:
    """The travel time between one experience and every other, and the way there."""

    def __init__(self, chart: ExperienceMap, root: int, delays: Floats | None = None) -> None:
        """`delays` adds seconds for passing each experience, as where a way is blocked."""
        starts, ends = np.array(list(chart.links), int).reshape(-1, 2).T
        seconds = np.array([link.seconds for link in chart.links.values()])
        if delays is not None:
            seconds += (delays[starts] + delays[ends]) / 2
        graph = sparse.csr_array((seconds, (starts, ends)), shape=(len(chart.poses),) * 2)
        self.seconds, self._next = dijkstra(graph, False, root, return_predecessors=True)

    def way_from(self, experience: int) -> list[int]:
        """The experiences from this one to the root, both included."""
        way = [experience]
        while self._next[way[-1]] >= 0:
            way.append(int(self._next[way[-1]]))
        return way

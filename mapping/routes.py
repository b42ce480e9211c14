"""Routes over the experience map."""

from scipy.sparse.csgraph import dijkstra

from lingodroids.geometry import Floats
from lingodroids.mapping.experience_map import ExperienceMap


class Routes:
    """The travel time between one experience and every other, and the quickest way there."""

    def __init__(self, chart: ExperienceMap, root: int, seconds: Floats | None = None) -> None:
        """`seconds` replaces the links' own times, as where a way is blocked."""
        seconds = chart.links.table["seconds"] if seconds is None else seconds
        graph = chart.links.graph(seconds, len(chart.poses))
        self.seconds, self._next = dijkstra(graph, False, root, return_predecessors=True)

    def way_from(self, experience: int) -> list[int]:
        """The experiences from this one to the root, both included."""
        way = [experience]
        while self._next[way[-1]] >= 0:
            way.append(int(self._next[way[-1]]))
        return way

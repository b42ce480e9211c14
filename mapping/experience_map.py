"""The experience map: places that the robot has been, and how it drove between them."""

import math

import numpy as np
from scipy.sparse.csgraph import dijkstra

from lingodroids.geometry import Floats, Ints, Place, Point, Pose
from lingodroids.kernels import kernel
from lingodroids.mapping.estimate import EXACTLY_HERE
from lingodroids.mapping.links import Links
from lingodroids.mapping.relaxation import relax

MAX_BODIES = 400  # that one quick correction moves, which bounds its time on any map
QUICK, EXACT = (5, 0.03), (50, 1e-4)  # the most iterations, and the change that ends them


class ExperienceMap:
    """An experience's id is its row in `poses`. A merged one keeps its row, and is forwarded."""

    def __init__(self) -> None:
        self.poses: Floats = np.zeros((0, 3))
        self.heirs: Ints = np.zeros(0, int)  # the live experience that each one moves with
        self.live: Ints = np.zeros(0, int)
        self.born: list[float] = []
        self.links = Links()

    def add(self, pose: Pose, time: float) -> int:
        experience = len(self.poses)
        self.poses = np.concatenate([self.poses, [pose]])
        self.heirs = np.concatenate([self.heirs, [experience]])
        self.live = np.concatenate([self.live, [experience]])
        self.born.append(time)
        return experience

    def merge(self, old: int, into: int) -> None:
        """Retire an experience. Its links, and the places that name it, pass to another."""
        offset = EXACTLY_HERE._replace(pose=self.pose(into).to(self.pose(old)))
        self.live = self.live[self.live != old]
        self.heirs[self.heirs == old] = into
        for link in self.links.table[(self.links.ends == old).any(axis=1)]:
            other = int(link["ends"].sum()) - old
            step = offset.then(self.links.step(old, other))
            self.links.remove(old, other)
            self.links.add(into, other, step, link["seconds"], link["doubtful"])

    def relax(self, around: int | None = None) -> None:
        """Correct the map: exactly, or quickly and most finely around one experience."""
        if len(self.links):
            leaders = self.heirs if around is None else self._leaders(around)[self.heirs]
            effort = EXACT if around is None else QUICK
            self.poses = relax(self.poses, self.links.table, leaders, *effort)

    def _leaders(self, around: int) -> Ints:
        """Nearby experiences move alone, and the rest in groups, which change as the map does."""
        if len(self.live) <= MAX_BODIES:
            return self.heirs
        graph = self.links.graph(np.ones(len(self.links)), len(self.poses))
        hops = dijkstra(graph, False, around)[self.live]
        near = np.argpartition(hops, MAX_BODIES // 2)[: MAX_BODIES // 2]
        stride = math.ceil(2 * len(self.live) / MAX_BODIES)
        heads = np.union1d(self.live[near], self.live[len(self.links) % stride :: stride])
        *_, leaders = dijkstra(graph, False, heads, return_predecessors=True, min_only=True)
        return np.where(leaders < 0, self.heirs, leaders)

    def pose(self, experience: int) -> Pose:
        return Pose(*self.poses[experience].tolist())

    def heir(self, experience: int) -> int:
        """The live experience that stands for this one."""
        return int(self.heirs[experience])

    def within(self, point: Point, radius: float) -> list[int]:
        """The live experiences near a point, nearest first."""
        near, gaps = _within(self.poses, self.live, float(point[0]), float(point[1]), float(radius))
        nearest_first: list[int] = near[np.argsort(gaps, kind="stable")].tolist()
        return nearest_first

    def locate(self, place: Place) -> Point:
        return self.pose(place.experience).then(Pose(place.x, place.y)).point

    def attach(self, point: Point) -> Place:
        """A pseudo-experience: a point tied to the nearest experience, to move as it moves."""
        nearest = self.within(point, math.inf)[0]
        return Place(nearest, *self.pose(nearest).to(Pose(*point)).point)

    def reachable(self, point: Point, radius: float) -> Place | None:
        """The nearest place to a point that a route leads to, if one is within the radius."""
        near = self.within(point, radius)
        return Place(near[0]) if near else None


@kernel
def _within(poses: Floats, live: Ints, x: float, y: float, radius: float) -> tuple[Ints, Floats]:
    near, gaps, count = np.empty(len(live), np.int64), np.empty(len(live)), 0
    for experience in live:
        gap = (poses[experience, 0] - x) ** 2 + (poses[experience, 1] - y) ** 2
        if gap <= radius**2:
            near[count], gaps[count] = experience, gap
            count += 1
    return near[:count], gaps[:count]

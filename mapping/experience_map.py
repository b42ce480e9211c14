"""The experience map: places that the robot has been, and how it drove between them."""

import math
from dataclasses import dataclass

import numpy as np

from lingodroids.geometry import Floats, Ints, Place, Point, Pose, distances, wrap
from lingodroids.mapping.relaxation import relax

# A link's errors: those of recognising its two ends, and those that grow with the drive.
VIEW_SPREAD = np.array([0.05, 0.05, math.radians(0.8)])
SPREAD_PER_METRE = np.array([0.03, 0.03, math.radians(1.0)])
MAX_INDEPENDENT_TRIPS = 4  # repeats share the errors of the same two views


@dataclass
class Link:
    """Means over the trips from one experience to another."""

    step: Pose
    driven: float
    seconds: float
    trips: int = 1

    def absorb(self, other: "Link") -> None:
        self.trips += other.trips
        share = other.trips / self.trips
        x, y, heading = self.step.to(other.step)
        self.step = self.step.then(Pose(share * x, share * y, share * heading))
        self.driven += share * (other.driven - self.driven)
        self.seconds += share * (other.seconds - self.seconds)


class ExperienceMap:
    """An experience's id is its row in `poses`. A merged one keeps its row, and is forwarded."""

    def __init__(self) -> None:
        self.poses: Floats = np.zeros((0, 3))
        self.live: Ints = np.zeros(0, int)
        self.born: list[float] = []
        self.links: dict[tuple[int, int], Link] = {}  # the lower id first
        self.forwards: dict[int, tuple[int, Pose]] = {}

    def add(self, pose: Pose, time: float) -> int:
        experience = len(self.poses)
        self.poses = np.vstack([self.poses, pose])
        self.live = np.append(self.live, experience)
        self.born.append(time)
        return experience

    def link(self, start: int, end: int, link: Link) -> None:
        if start > end:
            start, end, link.step = end, start, link.step.inverse()
        if (start, end) in self.links:
            self.links[start, end].absorb(link)
        elif start != end:
            self.links[start, end] = link

    def merge(self, old: int, into: int) -> None:
        """Retire an experience. Its links, and the places that name it, pass to another."""
        offset = self.pose(into).to(self.pose(old))
        self.live = self.live[self.live != old]
        for retired, (heir, step) in self.forwards.items():
            if heir == old:
                self.forwards[retired] = into, offset.then(step)
        self.forwards[old] = into, offset
        for start, end in [ends for ends in self.links if old in ends]:
            link = self.links.pop((start, end))
            link.step = offset.then(link.step if start == old else link.step.inverse())
            self.link(into, end if start == old else start, link)

    def relax(self) -> None:
        if not self.links:
            return
        table = np.array([(*link.step, link.driven, link.trips) for link in self.links.values()])
        spreads = np.hypot(VIEW_SPREAD, SPREAD_PER_METRE * table[:, 3:4])
        spreads /= np.sqrt(np.minimum(table[:, 4:], MAX_INDEPENDENT_TRIPS))
        self.poses = relax(self.poses, np.array(list(self.links)), table[:, :3], spreads)
        self.poses[:, 2] = wrap(self.poses[:, 2])
        for retired, (heir, step) in self.forwards.items():
            self.poses[retired] = self.pose(heir).then(step)

    def pose(self, experience: int) -> Pose:
        return Pose(*self.poses[experience].tolist())

    def heir(self, experience: int) -> int:
        """The live experience that stands for this one."""
        return self.forwards[experience][0] if experience in self.forwards else experience

    def within(self, point: Point, radius: float) -> list[int]:
        """The live experiences near a point, nearest first."""
        gaps = distances(self.poses[self.live], point)
        near = np.flatnonzero(gaps <= radius)
        nearest_first: list[int] = self.live[near[np.argsort(gaps[near])]].tolist()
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

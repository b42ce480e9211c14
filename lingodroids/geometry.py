"""Poses and points in the plane, in metres and radians, counter-clockwise positive."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Point = tuple[float, float]

_made = tuple.__new__  # a named tuple's own constructor is written in Python, and slow


def wrap[Angle: (float, Floats)](angle: Angle) -> Angle:
    return (angle + math.pi) % math.tau - math.pi


class Pose(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    heading: float = 0.0

    @property
    def point(self) -> Point:
        return self.x, self.y

    @property
    def length(self) -> float:
        return math.hypot(self.x, self.y)

    def then(self, step: Pose) -> Pose:
        """Where a step, given in this pose's frame, ends."""
        (x, y, heading), (ahead, left, turn) = self, step
        cos, sin = math.cos(heading), math.sin(heading)
        x, y = x + cos * ahead - sin * left, y + sin * ahead + cos * left
        return _made(Pose, (x, y, (heading + turn + math.pi) % math.tau - math.pi))

    def to(self, other: Pose) -> Pose:
        """The step from this pose to another."""
        (x, y, heading), (to_x, to_y, to_heading) = self, other
        cos, sin, x, y = math.cos(heading), math.sin(heading), to_x - x, to_y - y
        return _made(Pose, (cos * x + sin * y, cos * y - sin * x, wrap(to_heading - heading)))

    def ahead(self, distance: float) -> Point:
        x, y, heading = self
        return x + math.cos(heading) * distance, y + math.sin(heading) * distance

    def inverse(self) -> Pose:
        return self.to(Pose())

    def carry(self, points: Floats) -> Floats:
        """Points given in this pose's frame, in the frame that the pose is in."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        carried: Floats = points @ np.array([[cos, sin], [-sin, cos]]) + (self.x, self.y)
        return carried


def arc(distance: float, turn: float) -> Pose:
    """The step of a wheeled robot that turns as it drives."""
    return _made(Pose, (distance * math.cos(turn / 2), distance * math.sin(turn / 2), turn))


def distances(points: Floats, point: Point) -> Floats:
    lengths: Floats = np.hypot(points[:, 0] - point[0], points[:, 1] - point[1])
    return lengths


def rigid_fit(source: Floats, target: Floats) -> Pose:
    """The pose that carries each source point nearest to its target, by least squares."""
    source_centre, target_centre = source.mean(axis=0), target.mean(axis=0)
    spread = (source - source_centre).T @ (target - target_centre)
    heading = math.atan2(spread[0, 1] - spread[1, 0], spread[0, 0] + spread[1, 1])
    x, y = target_centre - Pose(0, 0, heading).carry(source_centre)
    return Pose(float(x), float(y), heading)


class Place(NamedTuple):
    """A point that moves with the map: an experience's id, and an offset in its frame."""

    experience: int
    x: float = 0.0
    y: float = 0.0

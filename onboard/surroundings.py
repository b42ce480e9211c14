"""A short memory of the obstacles near the robot: a grid in the odometry frame that follows it."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from lingodroids.geometry import Floats, Ints, Point, Pose
from lingodroids.kernels import kernel
from lingodroids.onboard.pioneer import LASER_POSE, SONAR_HALF_CONE, SONAR_POSES

CELL = 0.06
SIDE = 120
MEMORY_S = 30.0
OCCUPIED = 0.4  # evidence runs from -1 to 1.5
LASER_REACH = 3.0
SONAR_REACH = 1.5  # beyond this, a cone is wider than a doorway
CONE_RAYS = 13
CONE_EDGE = 4  # rays that mark nothing, as a whole arc would smear the jambs across a doorway

_SHARES = np.linspace(0.1, 1, 14)[:, None]


class Surroundings:
    def __init__(self) -> None:
        self.evidence = np.zeros((SIDE, SIDE), np.float32)  # indexed by x, then y
        self.clearance: Floats = np.full((SIDE, SIDE), SIDE * CELL, np.float32)
        self._corner = (-SIDE * CELL / 2, -SIDE * CELL / 2)
        self._refreshed = 0.0
        self._contacts: list[tuple[float, Floats]] = []

    def add_scan(self, pose: Pose, ranges: Floats) -> None:
        x, y, heading = pose.then(LASER_POSE)
        fan = (heading - math.pi / 2, math.pi / (len(ranges) - 1))
        _trace(self.evidence, *self._in_cells((x, y)), *fan, ranges, LASER_REACH, 0, 1.0, 0.3)

    def add_echo(self, pose: Pose, disc: int, distance: float) -> None:
        """Something lies on the arc. Silence proves little, as a glancing wall is silent too."""
        x, y, heading = pose.then(SONAR_POSES[disc])
        fan = (heading - SONAR_HALF_CONE, 2 * SONAR_HALF_CONE / (CONE_RAYS - 1))
        miss = 0.1 if math.isfinite(distance) else 0.01
        ranges, start = np.full(CONE_RAYS, distance), self._in_cells((x, y))
        _trace(self.evidence, *start, *fan, ranges, SONAR_REACH, CONE_EDGE, 0.6, miss)

    def add_contact(self, now: float, points: Floats) -> None:
        """What the robot ran into. The range sensors missed it, so they cannot clear it."""
        self._contacts.append((now, points))

    def refresh(self, now: float, centre: Point, lines: Floats) -> None:
        """Follow the robot, let old evidence fade, and measure the clearance, to lines too."""
        x, y = (round(coordinate - SIDE / 2) for coordinate in self._in_cells(centre))
        moved = np.zeros_like(self.evidence)
        if max(abs(x), abs(y)) < SIDE:
            moved[_overlap(-x), _overlap(-y)] = self.evidence[_overlap(x), _overlap(y)]
        self.evidence = moved * np.float32(math.exp((self._refreshed - now) / MEMORY_S))
        self._corner = (self._corner[0] + x * CELL, self._corner[1] + y * CELL)
        self._refreshed = now
        free = (self.evidence < OCCUPIED).view(np.uint8)
        self._contacts = [each for each in self._contacts if now - each[0] < MEMORY_S]
        for _, points in self._contacts:
            free[self._cells(points)] = 0
        for start, end in ((lines - self._corner) // CELL).astype(int)[..., ::-1].tolist():
            cv2.line(free, start, end, (0,))
        cells = np.asarray(cv2.distanceTransform(free, cv2.DIST_L2, 5), np.float32)
        self.clearance = np.minimum(cells, SIDE) * np.float32(CELL)

    def clearance_at(self, points: Floats) -> Floats:
        return self.clearance[self._cells(points)]

    def in_plain_sight(self, start: Point, ends: Floats, width: float) -> NDArray[np.bool_]:
        """Whether the straight way to each end has been seen, and is that clear on both sides."""
        lines = self._cells(start + _SHARES * (ends[:, None] - start))
        seen = (self.evidence[lines] < 0).sum(axis=1) > 0.7 * len(_SHARES)
        in_sight: NDArray[np.bool_] = seen & (self.clearance[lines].min(axis=1) >= width)
        return in_sight

    def cell(self, point: Point) -> tuple[int, int]:
        x, y = (min(max(int(each), 1), SIDE - 2) for each in self._in_cells(point))
        return x, y

    def points(self, cells: Floats) -> Floats:
        return (cells + 0.5) * CELL + self._corner

    def _cells(self, points: Floats) -> tuple[Ints, Ints]:
        cells = np.minimum(np.maximum((points - self._corner) / CELL, 0), SIDE - 1).astype(int)
        return cells[..., 0], cells[..., 1]

    def _in_cells(self, point: Point) -> Point:
        return (point[0] - self._corner[0]) / CELL, (point[1] - self._corner[1]) / CELL


def _overlap(shift: int) -> slice:
    return slice(max(shift, 0), SIDE + min(shift, 0))


@kernel
def _trace(
    evidence: Floats,
    x: float,
    y: float,
    first: float,
    step: float,
    ranges: Floats,
    reach: float,
    edge: int,
    hit: float,
    miss: float,
) -> None:
    """Lower the evidence along each ray of a fan, and raise it where the ray ends."""
    cos, sin = np.empty(len(ranges)), np.empty(len(ranges))
    for ray in range(len(ranges)):
        cos[ray], sin[ray] = math.cos(first + ray * step), math.sin(first + ray * step)
    for ray in range(len(ranges)):
        dx, dy = cos[ray], sin[ray]
        for along in range(int(min(ranges[ray] - CELL, reach) / CELL)):
            # Unsigned, so that a cell before the grid's start lies past its end.
            i, j = np.uint32(int(x + along * dx)), np.uint32(int(y + along * dy))
            if i < SIDE and j < SIDE and evidence[i, j] > -1:
                evidence[i, j] = max(evidence[i, j] - miss, -1.0)
    for ray in range(edge, len(ranges) - edge):
        if ranges[ray] < reach:
            i = np.uint32(int(x + ranges[ray] / CELL * cos[ray]))
            j = np.uint32(int(y + ranges[ray] / CELL * sin[ray]))
            if i < SIDE and j < SIDE:
                evidence[i, j] = min(max(evidence[i, j], -0.3) + hit, 1.5)

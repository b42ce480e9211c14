"""A short memory of the obstacles near the robot: a grid in the odometry frame that follows it."""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from lingodroids.geometry import Floats, Ints, Point, Pose
from lingodroids.kernels import kernel, pixel_kernel
from lingodroids.onboard.pioneer import LASER_POSE, SONAR_HALF_CONE, SONAR_POSES
from lingodroids.planar import fan

CELL = 0.06
SIDE = 120
OFF_CENTRE = 4  # cells that the robot moves before the grid follows
ROOMIEST = 16  # cells: more clearance makes no difference to anything
MEMORY_S, FADING_PERIOD_S = 30.0, 1.0
OCCUPIED = 0.4  # evidence runs from -1 to 1.5
LASER_REACH = 3.0
SONAR_REACH = 1.5  # beyond this, a cone is wider than a doorway
CONE_RAYS = 13
CONE_EDGE = 4  # rays that mark nothing, as a whole arc would smear the jambs across a doorway
FRACTION = 16  # bits, of a position along a ray

_SHARES = np.linspace(0.1, 1, 14)


class Surroundings:
    def __init__(self) -> None:
        self.evidence = np.zeros((SIDE, SIDE), np.float32)  # indexed by x, then y
        self.clearance: Floats = np.full((SIDE, SIDE), ROOMIEST * CELL, np.float32)
        self._corner = (-SIDE * CELL / 2, -SIDE * CELL / 2)
        self._faded = 0.0
        self._contacts: list[tuple[float, Floats]] = []

    def add_scan(self, pose: Pose, ranges: Floats) -> None:
        x, y, heading = pose.then(LASER_POSE)
        rays = (heading - math.pi / 2, math.pi / (len(ranges) - 1))
        _trace(self.evidence, *self._in_cells((x, y)), *rays, ranges, LASER_REACH, 0, 1.0, 0.3)

    def add_echo(self, pose: Pose, disc: int, distance: float) -> None:
        """Something lies on the arc. Silence proves little, as a glancing wall is silent too."""
        x, y, heading = pose.then(SONAR_POSES[disc])
        rays = (heading - SONAR_HALF_CONE, 2 * SONAR_HALF_CONE / (CONE_RAYS - 1))
        miss = 0.1 if math.isfinite(distance) else 0.01
        ranges, start = np.full(CONE_RAYS, distance), self._in_cells((x, y))
        _trace(self.evidence, *start, *rays, ranges, SONAR_REACH, CONE_EDGE, 0.6, miss)

    def add_contact(self, now: float, points: Floats) -> None:
        """What the robot ran into. The range sensors missed it, so they cannot clear it."""
        self._contacts.append((now, points))

    def fade(self, now: float) -> None:
        if now - self._faded >= FADING_PERIOD_S:
            self.evidence *= np.float32(math.exp((self._faded - now) / MEMORY_S))
            self._contacts = [each for each in self._contacts if now - each[0] < MEMORY_S]
            self._faded = now

    def refresh(self, centre: Point, lines: Iterable[Floats]) -> None:
        """Follow the robot, and measure the clearance, to lines too."""
        x, y = (round(coordinate - SIDE / 2) for coordinate in self._in_cells(centre))
        if max(abs(x), abs(y)) > OFF_CENTRE:
            moved = np.zeros_like(self.evidence)
            if max(abs(x), abs(y)) < SIDE:
                moved[_overlap(-x), _overlap(-y)] = self.evidence[_overlap(x), _overlap(y)]
            self.evidence = moved
            self._corner = (self._corner[0] + x * CELL, self._corner[1] + y * CELL)
        free = (self.evidence < OCCUPIED).view(np.uint8)
        for _, points in self._contacts:
            free[self._cells(points)] = 0
        for line in lines:
            start, end = ((line - self._corner) // CELL).astype(int)[:, ::-1].tolist()
            cv2.line(free, start, end, (0,))
        self.clearance = _clearance(free)

    def clearance_at(self, points: Floats) -> Floats:
        return self.clearance[self._cells(points)]

    def in_plain_sight(self, start: Point, ends: Floats, width: float) -> NDArray[np.bool_]:
        """Whether the straight way to each end has been seen, and is that clear on both sides."""
        cells = (ends - self._corner) / CELL
        return _in_plain_sight(self.evidence, self.clearance, *self._in_cells(start), cells, width)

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


@pixel_kernel
def _clearance(free: NDArray[np.uint8]) -> Floats:
    """Along rows and then across them. Stopping at ROOMIEST makes it quicker than OpenCV's."""
    along = np.full((SIDE, SIDE), ROOMIEST**2, np.int32)
    for i in range(SIDE):
        for j in range(SIDE):
            if not free[i, j]:
                for b in range(np.uint64(max(j - ROOMIEST, 0)), np.uint64(min(j + ROOMIEST, SIDE))):
                    along[i, b] = min(along[i, b], np.int32((np.int64(b) - j) ** 2))
    clearance, least = np.empty((SIDE, SIDE), np.float32), np.empty(SIDE, np.int32)
    for i in range(SIDE):
        least[:] = ROOMIEST**2
        for a in range(max(i - ROOMIEST, 0), min(i + ROOMIEST, SIDE)):
            for j in range(SIDE):
                least[j] = min(least[j], np.int32(along[a, j] + (a - i) ** 2))
        for j in range(SIDE):
            clearance[i, j] = np.sqrt(np.float32(least[j])) * np.float32(CELL)
    return clearance


@kernel
def _in_plain_sight(
    evidence: Floats, clearance: Floats, x: float, y: float, ends: Floats, width: float
) -> NDArray[np.bool_]:
    in_sight = np.empty(len(ends), np.bool_)
    for end in range(len(ends)):
        seen, is_clear = 0, True
        for share in _SHARES:
            i = min(max(int(x + share * (ends[end, 0] - x)), 0), SIDE - 1)
            j = min(max(int(y + share * (ends[end, 1] - y)), 0), SIDE - 1)
            seen, is_clear = seen + (evidence[i, j] < 0), is_clear and clearance[i, j] >= width
        in_sight[end] = is_clear and seen > 0.7 * len(_SHARES)
    return in_sight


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
    cos, sin = fan(first, step, len(ranges))
    lowered, floor = np.float32(miss), np.float32(-1)
    for ray in range(len(ranges)):
        at_x, at_y = int(x * 2**FRACTION), int(y * 2**FRACTION)
        dx, dy = int(cos[ray] * 2**FRACTION), int(sin[ray] * 2**FRACTION)
        for _ in range(int(min(ranges[ray] - CELL, reach) / CELL)):
            # Unsigned, so that a cell before the grid's start lies past its end.
            i, j = np.uint32(at_x >> FRACTION), np.uint32(at_y >> FRACTION)
            if i < SIDE and j < SIDE and evidence[i, j] > floor:
                evidence[i, j] = max(evidence[i, j] - lowered, floor)
            at_x, at_y = at_x + dx, at_y + dy
    for ray in range(edge, len(ranges) - edge):
        if ranges[ray] < reach:
            i = np.uint32(int(x + ranges[ray] / CELL * cos[ray]))
            j = np.uint32(int(y + ranges[ray] / CELL * sin[ray]))
            if i < SIDE and j < SIDE:
                evidence[i, j] = min(max(evidence[i, j], -0.3) + hit, 1.5)

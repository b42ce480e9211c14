"""Rays and distances among faces. A face is a row that starts x1, y1, x2, y2, height."""

import math

import numpy as np

from lingodroids.geometry import Floats, Ints
from lingodroids.kernels import kernel
from lingodroids.planar import bearing, fan

HEIGHT = 4


@kernel
def cast(
    faces: Floats, x: float, y: float, first: float, step: float, over: Floats
) -> tuple[Floats, Ints]:
    """A fan of rays, `step` apart: the range and index of the nearest face that each one meets.

    A ray passes over the faces that are no taller than its entry in `over`.
    """
    count = len(over)
    ranges, hits = np.full(count, np.inf), np.full(count, -1)
    cos, sin = fan(first, step, count)
    is_narrow, per_radian = (count - 1) * step <= math.pi, 1 / step
    for face in range(len(faces)):
        ax, ay = faces[face, 0] - x, faces[face, 1] - y
        bx, by, height = faces[face, 2] - x, faces[face, 3] - y, faces[face, HEIGHT]
        if is_narrow and (
            max(cos[0] * ay - sin[0] * ax, cos[0] * by - sin[0] * bx) < -1e-9
            or min(cos[-1] * ay - sin[-1] * ax, cos[-1] * by - sin[-1] * bx) > 1e-9
        ):
            continue  # wholly to one side of the fan
        area = ax * by - ay * bx
        if area < 0:
            ax, ay, bx, by, area = bx, by, ax, ay, -area
        if area < 1e-9 and ax * bx + ay * by > 0:
            continue  # seen edge on, its range would be rounding error
        # Only the rays between the face's two ends need testing.
        begin = bearing(ax * cos[0] + ay * sin[0], ay * cos[0] - ax * sin[0])
        end = begin + bearing(ax * bx + ay * by, area)
        for turn in (0.0, math.tau):
            lowest = max(math.ceil((begin - turn - 0.01) * per_radian), 0)
            highest = min(math.floor((end - turn + 0.02) * per_radian), count - 1)
            if highest < lowest:
                continue
            # An unsigned index spares numba its check for a negative one.
            for ray in range(np.uint64(lowest), np.uint64(highest + 1)):
                past_a, before_b = ax * sin[ray] - ay * cos[ray], by * cos[ray] - bx * sin[ray]
                distance = area / (past_a + before_b)
                meets = (past_a >= 0) & (before_b >= 0) & (height > over[ray])
                if meets & (distance < ranges[ray]):
                    ranges[ray], hits[ray] = distance, face
    return ranges, hits


@kernel
def clearance(faces: Floats, x: float, y: float) -> float:
    """The distance to the nearest face."""
    nearest = np.inf
    for face in range(len(faces)):
        ax, ay = faces[face, 0] - x, faces[face, 1] - y
        dx, dy = faces[face, 2] - faces[face, 0], faces[face, 3] - faces[face, 1]
        along = min(max(-(ax * dx + ay * dy) / (dx * dx + dy * dy), 0.0), 1.0)
        nearest = min(nearest, (ax + along * dx) ** 2 + (ay + along * dy) ** 2)
    return math.sqrt(nearest)


@kernel
def crossings(faces: Floats, x: float, y: float, to_x: float, to_y: float) -> int:
    """How many faces a straight line crosses."""
    count = 0
    dx, dy = to_x - x, to_y - y
    for face in range(len(faces)):
        ax, ay = faces[face, 0] - x, faces[face, 1] - y
        bx, by = faces[face, 2] - x, faces[face, 3] - y
        straddles = (dx * ay - dy * ax) * (dx * by - dy * bx) <= 0
        if straddles and (ax * by - ay * bx) * ((ax - dx) * (by - dy) - (ay - dy) * (bx - dx)) < 0:
            count += 1
    return count

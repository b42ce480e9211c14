"""Laying one laser cloud on another: a coarse search, then point-to-line ICP.

A cloud has a row for each point: x, y, and its surface's normal, which faces the sensor and is
zero on clutter.
"""

import math
from typing import NamedTuple

import numpy as np

from lingodroids.geometry import Floats, Ints, Pose
from lingodroids.kernels import kernel
from lingodroids.mapping.estimate import Estimate, carry, invert

CELL = 0.1
SIDE = 256  # cells. The grids wrap, so far points cost nothing, and seldom meet near ones
PULL = 3  # cells: a point is paired with the nearest one within this
MAX_RANGE = 40.0
SEARCH_POINTS, FIT_POINTS = 100, 300
SEARCH_TURN = math.radians(1.5)
WIDEST = 2.0, math.pi
RESIDUAL = 0.05  # metres, past which a point's pull fades
POINT_SPREAD = 0.1  # metres: far over the laser's noise, as neighbouring points share errors
SPARSE = 0.5  # metres between returns
ITERATIONS = 15


class ScanMatch(NamedTuple):
    pose: Estimate  # of the source, in the target's frame
    overlap: float  # the share of the source's points that fit
    grip: float  # that share among the surfaces that face the way in which it is least


def match(target: Floats, source: Floats, guess: Estimate) -> ScanMatch:
    """The best fit near a guess, fused with that guess."""
    if min(len(target), len(source)) < 10:
        return ScanMatch(guess, 0.0, 0.0)
    nearest, closeness = _index(target)
    prior = invert(carry(guess.covariance, 0.0, 0.0, guess.pose.heading))
    *across, turning = guess.covariance.diagonal().tolist()
    metres = min(3 * math.sqrt(max(across)), WIDEST[0])
    radians = min(3 * math.sqrt(turning), WIDEST[1])
    centre = np.array(guess.pose, float)
    start = _search(closeness, _sample(source, SEARCH_POINTS), centre, metres, radians)
    source = _sample(source, FIT_POINTS)
    pose, information, fits = _fit(target, nearest, closeness, source, start, centre, prior)
    found = Pose().then(Pose(*pose.tolist()))
    covariance = carry(invert(information), 0.0, 0.0, -found.heading)
    overlap = np.count_nonzero(fits) / len(fits)
    return ScanMatch(Estimate(found, covariance), float(overlap), _grip(source, fits))


def _sample(cloud: Floats, most: int) -> Floats:
    return np.ascontiguousarray(cloud[:: math.ceil(len(cloud) / most)])


@kernel
def outline(points: Floats) -> Floats:
    """A cloud from a scan's points, in beam order. Each normal comes from the beams beside it."""
    cloud, count = np.zeros((len(points), 4), np.float32), 0
    beside = max(3, len(points) // 45)
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        distance = math.hypot(x, y)
        if not 0.05 < distance < MAX_RANGE:
            continue
        n = sx = sy = xx = xy = yy = 0.0
        for j in range(max(i - beside, 0), min(i + beside + 1, len(points))):
            dx, dy = points[j, 0] - x, points[j, 1] - y
            if dx * dx + dy * dy < (0.2 + 0.06 * distance) ** 2:
                n, sx, sy = n + 1, sx + dx, sy + dy
                xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
        xx, xy, yy = xx - sx * sx / n, xy - sx * sy / n, yy - sy * sy / n
        cloud[count, 0], cloud[count, 1] = x, y
        straight = n >= 3 and math.hypot(xx - yy, 2 * xy) > 0.85 * (xx + yy)
        along = math.atan2(2 * xy, xx - yy) / 2 if straight else _grazed_wall(points, i)
        if not math.isnan(along):
            facing = np.sign(x * math.sin(along) - y * math.cos(along))
            cloud[count, 2], cloud[count, 3] = -facing * math.sin(along), facing * math.cos(along)
        count += 1
    return cloud[:count]


@kernel
def _grazed_wall(points: Floats, i: int) -> float:
    """The direction of a wall on which beams land far apart, or NaN.

    Taken for clutter, such points would match themselves in every scan of a corridor.
    """
    for a, b in ((i - 1, i + 1), (i - 2, i - 1), (i + 1, i + 2)):
        if a >= 0 and b < len(points):
            dx, dy = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
            off = dx * (points[i, 1] - points[a, 1]) - dy * (points[i, 0] - points[a, 0])
            if math.hypot(dx, dy) > SPARSE and abs(off) < RESIDUAL * math.hypot(dx, dy):
                return math.atan2(dy, dx)
    return math.nan


@kernel
def thin(cloud: Floats) -> Floats:
    """The first point in each cell."""
    taken, kept, count = np.zeros(SIDE * SIDE, np.bool_), np.empty_like(cloud), 0
    for i in range(len(cloud)):
        cell = _cell(math.floor(cloud[i, 0] / CELL), math.floor(cloud[i, 1] / CELL))
        if not taken[cell]:
            taken[cell] = True
            for column in range(4):
                kept[count, column] = cloud[i, column]
            count += 1
    return kept[:count].copy()


@kernel
def _cell(i: int, j: int) -> int:
    return (i & (SIDE - 1)) * SIDE + (j & (SIDE - 1))


@kernel
def _index(target: Floats) -> tuple[Ints, Ints]:
    """For each cell, how close the nearest point is from 0 to 255, and above 0, which it is."""
    nearest, closeness = np.empty(SIDE * SIDE, np.uint16), np.zeros(SIDE * SIDE, np.uint8)
    for point in range(len(target)):
        x, y = target[point, 0] / CELL - 0.5, target[point, 1] / CELL - 0.5
        for i in range(math.ceil(x - PULL), math.floor(x + PULL) + 1):
            for j in range(math.ceil(y - PULL), math.floor(y + PULL) + 1):
                close = int(255 * max(1 - ((i - x) ** 2 + (j - y) ** 2) / PULL**2, 0.0) ** 2)
                if close > closeness[_cell(i, j)]:
                    closeness[_cell(i, j)], nearest[_cell(i, j)] = close, point
    return nearest, closeness


@kernel
def _search(
    closeness: Ints, source: Floats, centre: Floats, metres: float, radians: float
) -> Floats:
    """The best pose on a grid round a guess, which wins near ties."""
    stride = 1 if metres < 0.8 else 2
    steps, turns = int(metres / CELL / stride), int(radians / SEARCH_TURN)
    scores = np.empty((2 * steps + 1, 2 * steps + 1), np.int32)
    best, most = centre.copy(), -1.0
    for turn in range(-turns, turns + 1):
        heading = centre[2] + turn * SEARCH_TURN
        cos, sin = math.cos(heading), math.sin(heading)
        scores[:] = 0
        for point in range(len(source)):
            x = math.floor((centre[0] + cos * source[point, 0] - sin * source[point, 1]) / CELL)
            y = math.floor((centre[1] + sin * source[point, 0] + cos * source[point, 1]) / CELL)
            for i in range(2 * steps + 1):
                for j in range(2 * steps + 1):
                    at = _cell(x + stride * (i - steps), y + stride * (j - steps))
                    scores[i, j] += closeness[at]
        for i in range(-steps, steps + 1):
            for j in range(-steps, steps + 1):
                far = (i * i + j * j) / (steps + 1) ** 2 + (turn / (turns + 1)) ** 2
                score = scores[i + steps, j + steps] * (1 - 0.1 * far)
                if score > most:
                    most, best[2] = score, heading
                    best[0], best[1] = centre[0] + i * stride * CELL, centre[1] + j * stride * CELL
    return best


@kernel
def _fit(
    target: Floats,
    nearest: Ints,
    closeness: Ints,
    source: Floats,
    start: Floats,
    centre: Floats,
    prior: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Gauss-Newton from a start: the pose, its information, and 1 for each point that fits."""
    pose, pull = start.copy(), np.empty(3)
    for iteration in range(ITERATIONS):
        cos, sin = math.cos(pose[2]), math.sin(pose[2])
        softness = RESIDUAL * max(3 - iteration, 1)
        information, fits = prior.copy(), np.zeros(len(source))
        for a in range(3):
            pull[a] = 0
            for b in range(3):
                pull[a] += prior[a, b] * (centre[b] - pose[b])
        for point in range(len(source)):
            x = cos * source[point, 0] - sin * source[point, 1]
            y = sin * source[point, 0] + cos * source[point, 1]
            cell = _cell(math.floor((pose[0] + x) / CELL), math.floor((pose[1] + y) / CELL))
            mate = nearest[cell] if closeness[cell] else 0
            dx, dy = pose[0] + x - target[mate, 0], pose[1] + y - target[mate, 1]
            nx, ny, gap = 1.0 * target[mate, 2], 1.0 * target[mate, 3], math.sqrt(dx * dx + dy * dy)
            mx, my = source[point, 2], source[point, 3]
            # The two sides of a thin wall are different surfaces.
            if gap > PULL * CELL or nx * (cos * mx - sin * my) + ny * (sin * mx + cos * my) < 0:
                continue
            weight = 1 / POINT_SPREAD**2
            if nx == 0 and ny == 0:
                nx, ny, weight = dx / (gap + 1e-9), dy / (gap + 1e-9), weight / 3
            error = nx * dx + ny * dy
            fits[point] = abs(error) < 2 * RESIDUAL
            weight /= 1 + (error / softness) ** 2
            slope = (nx, ny, ny * x - nx * y)
            for a in range(3):
                pull[a] -= weight * slope[a] * error
                for b in range(3):
                    information[a, b] += weight * slope[a] * slope[b]
        covariance, moved = invert(information), 0.0
        for a in range(3):
            change = (
                covariance[a, 0] * pull[0] + covariance[a, 1] * pull[1] + covariance[a, 2] * pull[2]
            )
            pose[a], moved = pose[a] + change, moved + abs(change)
        if moved < 1e-3 and iteration >= 2:
            break
    return pose, information, fits


@kernel
def _grip(source: Floats, fits: Floats) -> float:
    """Slid along a corridor, the walls still fit, but the door jambs and the far end do not."""
    least = 1.0
    for step in range(18):
        cos, sin = math.cos(step * math.pi / 18), math.sin(step * math.pi / 18)
        fitting, facing = 0.0, 1e-6
        for point in range(len(source)):
            nx, ny = source[point, 2], source[point, 3]
            weight = (nx * cos + ny * sin) ** 2 if nx or ny else 0.5
            fitting, facing = fitting + weight * fits[point], facing + weight
        least = min(least, fitting / facing)
    return least

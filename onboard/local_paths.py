"""Paths round nearby obstacles, and the velocities that follow them."""

import heapq
import math

import numpy as np

from lingodroids.geometry import Floats, Point, Pose
from lingodroids.kernels import kernel
from lingodroids.onboard.pioneer import SWING_RADIUS
from lingodroids.onboard.surroundings import CELL, SIDE, Surroundings

PASSABLE = SWING_RADIUS - 0.005
COMFORTABLE = 0.65
DETOUR = 2.0  # the most that a path may add to the straight line, in metres
LOOKAHEAD = 0.4
TURN_ON_THE_SPOT = 0.8
TURN_GAIN = 1.8


def plan(surroundings: Surroundings, start: Point, target: Point, tolerance: float) -> Floats:
    """The points of a path to within the tolerance of a target, or else as near as it can get."""
    ends = (*surroundings.cell(start), *surroundings.cell(target))
    return surroundings.points(_search(surroundings.clearance, *ends, tolerance / CELL))


def follow(path: Floats, pose: Pose, top_speed: float) -> tuple[float, float]:
    """The speed and turn rate that chase a point a little way along a path."""
    nearest = _nearest(path, *pose.point)
    aim = pose.to(Pose(*path[min(nearest + round(LOOKAHEAD / CELL), len(path) - 1)].tolist()))
    if aim.length < CELL:
        return 0.0, 0.0
    bearing = math.atan2(aim.y, aim.x)
    speed = min(top_speed, 0.05 + aim.length) * max(1 - (bearing / TURN_ON_THE_SPOT) ** 2, 0)
    return speed, TURN_GAIN * bearing


@kernel
def _nearest(path: Floats, x: float, y: float) -> int:
    nearest, least = 0, np.inf
    for index in range(len(path)):
        gap = math.hypot(path[index, 0] - x, path[index, 1] - y)
        if gap < least:
            nearest, least = index, gap
    return nearest


@kernel
def _search(clearance: Floats, x: int, y: int, to_x: int, to_y: int, tolerance: float) -> Floats:
    """A*, in cells. From a spot that is already too tight, it may only move to roomier ones."""
    cost, parent = np.full(SIDE * SIDE, np.inf), np.full(SIDE * SIDE, -1)
    done = np.zeros(SIDE * SIDE, np.bool_)
    best, best_gap = x * SIDE + y, math.sqrt((x - to_x) ** 2 + (y - to_y) ** 2)
    longest = best_gap + DETOUR / CELL
    cost[best] = 0.0
    frontier = [(0.0, best, 0.0)]
    while frontier and best_gap > tolerance:
        _, cell, length = heapq.heappop(frontier)
        i, j = divmod(cell, SIDE)
        gap = math.sqrt((i - to_x) ** 2 + (j - to_y) ** 2)
        if done[cell] or length + gap > longest:
            continue
        done[cell] = True
        if gap < best_gap and clearance[i, j] >= PASSABLE:
            best, best_gap = cell, gap
        for a in range(max(i - 1, 0), min(i + 2, SIDE)):
            for b in range(max(j - 1, 0), min(j + 2, SIDE)):
                room, step = clearance[a, b], math.sqrt((a - i) ** 2 + (b - j) ** 2)
                total = cost[cell] + step * (1 + 25 * max(COMFORTABLE - room, 0.0) ** 2)
                if total < cost[a * SIDE + b] and (room >= PASSABLE or room > clearance[i, j]):
                    cost[a * SIDE + b], parent[a * SIDE + b] = total, cell
                    estimate = total + 1.3 * math.sqrt((a - to_x) ** 2 + (b - to_y) ** 2)
                    heapq.heappush(frontier, (estimate, a * SIDE + b, length + step))
    count, cell = 0, best
    while cell >= 0:
        count, cell = count + 1, parent[cell]
    path = np.empty((count, 2))
    for index in range(count - 1, -1, -1):
        path[index, 0], path[index, 1] = divmod(best, SIDE)
        best = parent[best]
    return path

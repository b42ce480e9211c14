"""Pose cells: an attractor network over x, y and heading, which wraps at every edge.

Odometry moves its packet of activity and recognised views feed it. One odd view dies away; a run
of views that agree with each other builds a rival packet, which takes over. Few cells are active
at a time, so only those are stored.
"""

import math
from collections.abc import Iterable

import numpy as np

from lingodroids.geometry import Floats, Ints, Pose, wrap
from lingodroids.kernels import kernel

SIDE, LAYERS = 40, 36
CELL = 0.4
SPAN = SIDE * CELL
LAYER = math.tau / LAYERS

EXCITATION = 0.1  # the share of a cell's activity that goes to each neighbour on an axis
INHIBITION = 0.004  # taken from every cell, when all of them sum to 1
VIEW_ENERGY = 0.7  # for each metre driven: turning on the spot shows nothing new


def separation(a: Pose, b: Pose) -> tuple[float, float]:
    """The distance and the angle between two poses, as the wrapping network sees them."""
    dx, dy = math.remainder(a.x - b.x, SPAN), math.remainder(a.y - b.y, SPAN)
    return math.hypot(dx, dy), abs(wrap(a.heading - b.heading))


class PoseCells:
    def __init__(self) -> None:
        self._scratch = np.zeros(SIDE * SIDE * LAYERS)
        self.reset(Pose())

    def reset(self, pose: Pose) -> None:
        self.cells, self.activity = _deposit(self._scratch, _in_cells([pose]), np.ones(1))

    def step(self, motion: Pose, seen: list[Pose]) -> Pose:
        """Integrate a motion, inject the poses that views suggest, settle, and read the packet."""
        moved = _integrate(self.cells, *motion)
        energies = np.full(len(seen), VIEW_ENERGY * min(motion.length, CELL) / max(len(seen), 1))
        cells, activity = _deposit(
            self._scratch,
            np.concatenate([moved, _in_cells(seen)]),
            np.concatenate([self.activity, energies]),
        )
        for axis in range(3):
            cells, activity = _deposit(self._scratch, *_excite(cells, activity, axis))
        activity -= min(INHIBITION, activity.max() / 2)
        alive = activity > 0
        self.cells, self.activity = cells[alive], activity[alive] / activity[alive].sum()
        return Pose(*_packet(self.cells, self.activity))


def _in_cells(poses: Iterable[Pose]) -> Floats:
    return np.array([(x / CELL, y / CELL, heading / LAYER) for x, y, heading in poses]).reshape(
        -1, 3
    )


@kernel
def _integrate(cells: Ints, forward: float, left: float, turn: float) -> Floats:
    """Each cell's activity moves along that cell's own heading."""
    moved = np.empty((len(cells), 3))
    for i in range(len(cells)):
        cos, sin = math.cos(cells[i, 2] * LAYER), math.sin(cells[i, 2] * LAYER)
        moved[i, 0] = cells[i, 0] + (cos * forward - sin * left) / CELL
        moved[i, 1] = cells[i, 1] + (sin * forward + cos * left) / CELL
        moved[i, 2] = cells[i, 2] + turn / LAYER
    return moved


@kernel
def _excite(cells: Ints, activity: Floats, axis: int) -> tuple[Floats, Floats]:
    targets, amounts = np.empty((3 * len(cells), 3)), np.empty(3 * len(cells))
    for i in range(3 * len(cells)):
        source, side = i // 3, i % 3 - 1
        for each in range(3):
            targets[i, each] = cells[source, each] + (side if each == axis else 0)
        amounts[i] = activity[source] * (EXCITATION if side else 1 - 2 * EXCITATION)
    return targets, amounts


@kernel
def _deposit(grid: Floats, targets: Floats, amounts: Floats) -> tuple[Ints, Floats]:
    """Share each amount among the cells round its target. The grid is left empty again."""
    touched, count = np.empty(8 * len(targets), np.int64), 0
    for i in range(len(targets)):
        x, y, layer = targets[i, 0], targets[i, 1], targets[i, 2]
        for a in range(math.floor(x), math.ceil(x) + 1):
            for b in range(math.floor(y), math.ceil(y) + 1):
                for c in range(math.floor(layer), math.ceil(layer) + 1):
                    share = amounts[i] * (1 - abs(x - a)) * (1 - abs(y - b)) * (1 - abs(layer - c))
                    index = (a % SIDE * SIDE + b % SIDE) * LAYERS + c % LAYERS
                    if grid[index] == 0 and share > 0:
                        touched[count] = index
                        count += 1
                    grid[index] += share
    cells, activity = np.empty((count, 3), np.int64), np.empty(count)
    for i in range(count):
        index = touched[i]
        cells[i, 0], cells[i, 1] = divmod(index // LAYERS, SIDE)
        cells[i, 2] = index % LAYERS
        activity[i], grid[index] = grid[index], 0.0
    return cells, activity


@kernel
def _packet(cells: Ints, activity: Floats) -> tuple[float, float, float]:
    """The centre of the activity round the strongest cell."""
    peak = cells[activity.argmax()]
    x = y = layer = total = 0.0
    for i in range(len(cells)):
        dx = (cells[i, 0] - peak[0] + SIDE // 2) % SIDE - SIDE // 2
        dy = (cells[i, 1] - peak[1] + SIDE // 2) % SIDE - SIDE // 2
        turn = (cells[i, 2] - peak[2] + LAYERS // 2) % LAYERS - LAYERS // 2
        if max(abs(dx), abs(dy), abs(turn)) <= 2:
            x, y, layer = x + dx * activity[i], y + dy * activity[i], layer + turn * activity[i]
            total += activity[i]
    return (
        (peak[0] + x / total) * CELL,
        (peak[1] + y / total) * CELL,
        (peak[2] + layer / total) * LAYER,
    )

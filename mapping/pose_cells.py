"""Pose cells: an attractor network over x, y and heading, which wraps at every edge.

Odometry moves its packet of activity and recognised views feed it. One odd view dies away; a run
of views that agree with each other builds a rival packet, which takes over. Few cells are active
at a time, so only those are stored.
"""

import math

import numpy as np

from lingodroids.geometry import Floats, Ints, Pose, wrap
from lingodroids.kernels import inlined, kernel

CELL = 0.4
RADIUS, ANGLE = 0.6, math.radians(20)  # of a packet
EXCITATION = 0.1  # the share of a cell's activity that goes to each neighbour on an axis
INHIBITION = 0.004  # taken from every cell, when all of them sum to 1
VIEW_ENERGY = 0.8  # for each metre driven: turning on the spot shows nothing new
STRIDE = 0.2  # metres: however far the robot has come, one view is only one witness
OWN_ENERGY = 0.1  # from the view being learned, which is bound to the present cells


def agree(a: Pose, b: Pose, packets: float = 1) -> bool:
    """Whether two poses are within the size of a packet."""
    near = math.dist(a.point, b.point) <= packets * RADIUS
    return near and abs(wrap(a.heading - b.heading)) <= packets * ANGLE


class PoseCells:
    def __init__(self, side: int, layers: int) -> None:
        self._grid = np.zeros((side, side, layers))
        self._sizes = np.array([CELL, CELL, math.tau / layers])
        self.reset(Pose())

    def reset(self, pose: Pose) -> None:
        self.cells, self.activity = _deposit(self._grid, [pose] / self._sizes, np.ones(1))

    def step(self, motion: Pose, believed: Pose, seen: list[Pose]) -> Pose:
        """Integrate a motion, inject the poses that views suggest, settle, and read the packet."""
        shares = [OWN_ENERGY] + [VIEW_ENERGY / max(len(seen), 1)] * len(seen)
        views = np.array([believed, *seen], float) / self._sizes
        energies = min(motion.length, STRIDE) * np.array(shares)
        moved = _integrate(self.cells, self._sizes, *map(float, motion))
        self.cells, self.activity = _settle(self._grid, moved, self.activity, views, energies)
        return Pose(*(_packet(self._grid, self.cells, self.activity) * self._sizes).tolist())

    def share_cells(self, a: Pose, b: Pose) -> bool:
        """Whether two poses agree, as the wrapping network sees them."""
        span = len(self._grid) * CELL
        x, y = math.remainder(b.x - a.x, span), math.remainder(b.y - a.y, span)
        return agree(Pose(0, 0, a.heading), Pose(x, y, b.heading))


@kernel
def _integrate(cells: Ints, sizes: Floats, forward: float, left: float, turn: float) -> Floats:
    """Each cell's activity moves along that cell's own heading."""
    moved = np.empty((len(cells), 3))
    for i in range(len(cells)):
        cos, sin = math.cos(cells[i, 2] * sizes[2]), math.sin(cells[i, 2] * sizes[2])
        moved[i, 0] = cells[i, 0] + (cos * forward - sin * left) / sizes[0]
        moved[i, 1] = cells[i, 1] + (sin * forward + cos * left) / sizes[1]
        moved[i, 2] = cells[i, 2] + turn / sizes[2]
    return moved


@kernel
def _settle(
    grid: Floats, moved: Floats, activity: Floats, views: Floats, energies: Floats
) -> tuple[Ints, Floats]:
    """Each cell excites its neighbours, and all are inhibited and normalised."""
    cells, activity = _deposit(
        grid, np.concatenate((moved, views)), np.concatenate((activity, energies))
    )
    for axis in range(3):
        cells, activity = _excite(grid, cells, activity, axis)
    activity -= np.minimum(INHIBITION, activity.max() / 2)
    alive = activity > 0
    return cells[alive], activity[alive] / activity[alive].sum()


@kernel
def _excite(grid: Floats, cells: Ints, activity: Floats, axis: int) -> tuple[Ints, Floats]:
    excited, count = np.empty((3 * len(cells), 3), np.int64), 0
    for i in range(len(cells)):
        for side in range(-1, 2):
            a = _wrapped(cells[i, 0] + side * (axis == 0), grid.shape[0])
            b = _wrapped(cells[i, 1] + side * (axis == 1), grid.shape[1])
            c = _wrapped(cells[i, 2] + side * (axis == 2), grid.shape[2])
            share = activity[i] * (EXCITATION if side else 1 - 2 * EXCITATION)
            count = _add(grid, excited, count, (a, b, c), share)
    return _lift(grid, excited[:count])


@kernel
def _deposit(grid: Floats, targets: Floats, amounts: Floats) -> tuple[Ints, Floats]:
    """Share each amount among the cells round its target."""
    side, _, layers = grid.shape
    cells, count = np.empty((8 * len(targets), 3), np.int64), 0
    for i in range(len(targets)):
        x, y, layer = targets[i, 0], targets[i, 1], targets[i, 2]
        for a in range(math.floor(x), math.ceil(x) + 1):
            for b in range(math.floor(y), math.ceil(y) + 1):
                for c in range(math.floor(layer), math.ceil(layer) + 1):
                    share = amounts[i] * (1 - abs(x - a)) * (1 - abs(y - b)) * (1 - abs(layer - c))
                    cell = _wrapped(a, side), _wrapped(b, side), _wrapped(c, layers)
                    count = _add(grid, cells, count, cell, share)
    return _lift(grid, cells[:count])


@inlined
def _wrapped(index: int, size: int) -> int:
    return index if 0 <= index < size else index % size  # a division is slow


@inlined
def _add(grid: Floats, cells: Ints, count: int, cell: tuple[int, int, int], share: float) -> int:
    """Lists the cell if it was empty, and gives the list's new length."""
    is_new = grid[cell] == 0 and share > 0
    cells[count, 0], cells[count, 1], cells[count, 2] = cell
    grid[cell] += share
    return count + is_new


@inlined
def _lift(grid: Floats, cells: Ints) -> tuple[Ints, Floats]:
    """The cells and their activity. The grid is left empty again."""
    activity = np.empty(len(cells))
    for i in range(len(cells)):
        cell = cells[i, 0], cells[i, 1], cells[i, 2]
        activity[i], grid[cell] = grid[cell], 0.0
    return cells, activity


@kernel
def _packet(grid: Floats, cells: Ints, activity: Floats) -> Floats:
    """The centre of the activity round the strongest cell."""
    peak = cells[activity.argmax()]
    centre, gap, total = np.zeros(3), np.empty(3), 0.0
    for i in range(len(cells)):
        for axis, size in enumerate(grid.shape):
            gap[axis] = (cells[i, axis] - peak[axis] + size // 2) % size - size // 2
        if max(abs(gap[0]), abs(gap[1]), abs(gap[2])) <= 2:
            total += activity[i]
            for axis in range(3):
                centre[axis] += activity[i] * gap[axis]
    for axis in range(3):
        centre[axis] = peak[axis] + centre[axis] / total
    return centre

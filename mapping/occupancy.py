"""An occupancy grid from laser scans, and the pair of files that ROS's map_server reads."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lingodroids.geometry import Floats, Ints, Point, Pose
from lingodroids.kernels import kernel

RESOLUTION = 0.05
MAX_SIDE = 4000  # cells; a larger site gets coarser ones
MAX_RANGE = 20.0  # beyond it, an error in heading smears the walls
MARGIN = 10  # cells
KEEP_AFTER, KEEP_AFTER_TURN = 0.1, math.radians(5)
WALL_SHARE = 0.25  # of the beams that reach a cell, those that must end in it, as in GMapping
OCCUPIED, UNKNOWN, FREE = 0, 205, 254  # map_saver's greys, which suit the thresholds below


class Grid(NamedTuple):
    cells: NDArray[np.uint8]  # indexed by y, then x
    origin: Point  # the outer corner of cell (0, 0)
    resolution: float


class Scans:
    """Keeps scans until the map is final, but none while the robot stands still."""

    def __init__(self) -> None:
        self._points: dict[int, Floats] = {}
        self._last: Pose | None = None

    def add(self, frame: int, pose: Pose, scan: Floats) -> None:
        step = self._last.to(pose) if self._last else Pose(math.inf)
        if step.length >= KEEP_AFTER or abs(step.heading) >= KEEP_AFTER_TURN:
            near = scan[np.hypot(*scan.T) <= MAX_RANGE]
            if len(near):
                self._points[frame], self._last = near.astype(np.float32), pose

    def grid(self, poses: Sequence[Pose]) -> Grid | None:
        """What the scans show from these poses, one for each frame. None if there were none."""
        if not self._points:
            return None
        low, high = np.full(2, np.inf), np.full(2, -np.inf)
        for frame, points in self._points.items():
            reached = np.vstack([poses[frame].carry(points), poses[frame].point])
            low, high = np.minimum(low, reached.min(axis=0)), np.maximum(high, reached.max(axis=0))
        longest = float((high - low).max())
        resolution = RESOLUTION * (longest // (RESOLUTION * (MAX_SIDE - 2 * MARGIN - 2)) + 1)
        origin = (np.floor(low / resolution) - MARGIN) * resolution
        columns, rows = ((high - origin) / resolution).astype(int) + MARGIN
        hits, visits = np.zeros((2, rows, columns), np.int32)
        for frame, points in self._points.items():
            start, ends = poses[frame].point - origin, poses[frame].carry(points) - origin
            _trace(start / resolution, ends / resolution, hits, visits)
        cells = np.full(hits.shape, UNKNOWN, np.uint8)
        cells[visits > 0] = FREE
        cells[hits > WALL_SHARE * visits] = OCCUPIED
        return Grid(cells, (float(origin[0]), float(origin[1])), resolution)


@kernel
def _trace(start: Floats, ends: Floats, hits: Ints, visits: Ints) -> None:
    for beam in range(len(ends)):
        x, y = ends[beam, 0], ends[beam, 1]
        steps = int(max(abs(x - start[0]), abs(y - start[1]))) + 1
        # Stopping a step short spares the wall beside a glancing beam's end.
        for step in range(steps - 1):
            along = step / steps
            row, column = start[1] + along * (y - start[1]), start[0] + along * (x - start[0])
            visits[int(row), int(column)] += 1
        hits[int(y), int(x)] += 1
        visits[int(y), int(x)] += 1


def write_map_server(grid: Grid, path: Path) -> None:
    """The YAML file at this path, and its image beside it, whose top row has the largest y."""
    image = path.with_suffix(".pgm")
    rows, columns = grid.cells.shape
    image.write_bytes(f"P5\n{columns} {rows}\n255\n".encode() + grid.cells[::-1].tobytes())
    path.write_text(
        f"image: {image.name}\n"
        f"resolution: {grid.resolution:.2f}\n"
        f"origin: [{grid.origin[0]:.2f}, {grid.origin[1]:.2f}, 0.0]\n"
        "negate: 0\n"
        "occupied_thresh: 0.65\n"
        "free_thresh: 0.196\n"
    )

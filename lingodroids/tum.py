"""Trajectories in the TUM text format: time, position and quaternion, a pose a line."""

import math
from collections.abc import Iterable
from pathlib import Path

from lingodroids import disk
from lingodroids.geometry import Pose


def write_tum(path: Path, trajectory: Iterable[tuple[float, Pose]]) -> None:
    with disk.replacing(path) as file:
        for time, (x, y, heading) in trajectory:
            turn = f"{math.sin(heading / 2):.6f} {math.cos(heading / 2):.6f}"
            file.write(f"{time:.6f} {x:.4f} {y:.4f} 0 0 0 {turn}\n".encode())


def read_tum(path: Path) -> list[tuple[float, Pose]]:
    """A file that `write_tum` wrote."""
    rows = [map(float, line.split()) for line in path.read_text().splitlines()]
    return [(time, Pose(x, y, 2 * math.atan2(z, w))) for time, x, y, *_, z, w in rows]

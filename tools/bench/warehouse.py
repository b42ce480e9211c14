"""Recordings to map: a simulated drive round each block of a warehouse."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from lingodroids.geometry import Pose
from lingodroids.onboard.pioneer import LASER_POSE
from lingodroids.onboard.scanner import READINGS
from lingodroids.sim.camera import Camera, CameraSettings, Light
from lingodroids.sim.floor_plan import CEILING, FloorPlan, Furniture, Texture, Wall
from lingodroids.sim.range_finders import sweep
from lingodroids.sim.world import World

PITCH = 8.0
BLOCKS = 5  # each way, which is enough for 4,000 frames
TEXTURES: tuple[Texture, ...] = "posters", "shelves"


class Warehouse:
    """Square blocks of uneven size, between aisles that cross every PITCH metres."""

    def __init__(self, blocks: int = BLOCKS) -> None:
        rng = self.rng = np.random.default_rng(1)
        furniture = []
        for corner in PITCH * np.array(list(np.ndindex(blocks, blocks))):
            low, high = corner + rng.uniform(0.8, 1.8, 2), corner + PITCH - rng.uniform(0.8, 1.8, 2)
            texture = TEXTURES[rng.choice(len(TEXTURES))]
            furniture.append(Furniture((tuple(low), tuple(high)), texture, CEILING))
        near, far = -1.5, blocks * PITCH + 1.5
        outline = [(near, near), (far, near), (far, far), (near, far), (near, near)]
        self.world = World(FloorPlan(walls=(Wall(outline, "posters"),), furniture=tuple(furniture)))
        self.camera = Camera(CameraSettings(), Light(CameraSettings().light_swing, rng), rng)
        self._blocks = blocks

    def drive(self) -> Iterator[tuple[Pose, Pose]]:
        """Each key frame's true pose, and what poor wheels make of it."""
        wheels = before = Pose()
        for pose in self._tour():
            (ahead, _, turn), before = before.to(pose), pose
            slip, twist = self.rng.normal(0, (0.005, 0.005)).tolist()
            wheels = wheels.then(Pose(1.02 * ahead + slip, 0, turn + 0.017 * ahead + twist))
            yield pose, wheels

    def _tour(self) -> Iterator[Pose]:
        """It closes a loop at every block."""
        pose, blocks = Pose(), self._blocks
        for row, block in np.ndindex(blocks, blocks):
            west = blocks - 1 - block if row % 2 else block
            near, far = (west + 1, west) if row % 2 else (west, west + 1)
            lap = [(near, row), (far, row), (far, row + 1), (near, row + 1)]
            for corner in PITCH * np.array(lap + lap[:2]):
                while (way := pose.to(Pose(*corner.tolist()))).length > 0.01:
                    turn = min(max(math.atan2(way.y, way.x), -0.45), 0.45)
                    yield (pose := pose.then(Pose(0.25 if abs(turn) < 1e-6 else 0, 0, turn)))


def write_laser_log(path: Path, scans: int) -> None:
    """In CARMEN's format."""
    place = Warehouse()
    with path.open("w") as log:
        log.write(f"PARAM robot_frontlaser_offset {LASER_POSE.x}\n")
        for time, (pose, wheels) in enumerate(itertools.islice(place.drive(), scans)):
            ranges = sweep(place.world.faces, pose, READINGS, place.rng)
            numbers = " ".join(f"{number:.4f}" for number in (*ranges, *wheels, *wheels))
            log.write(f"FLASER {READINGS} {numbers} {time} bench {time}\n")


def write_panoramas(folder: Path, frames: int) -> None:
    """With their odometry."""
    place = Warehouse()
    folder.mkdir(exist_ok=True)
    with (folder / "odometry.csv").open("w") as table:
        table.write("time,x,y,heading\n")
        for time, (pose, wheels) in enumerate(itertools.islice(place.drive(), frames)):
            image = place.camera.capture(time, pose, place.world.faces, place.world.strip)
            assert image is not None
            cv2.imwrite(folder / f"{time}.png", image)
            table.write(",".join(map(str, (time, *wheels))) + "\n")

"""Everything physical in a simulation: the world, the robots in it, the air and the radio."""

import math
from collections.abc import Sequence

import numpy as np

from lingodroids.geometry import Floats, Pose, distances
from lingodroids.kernels import kernel
from lingodroids.onboard.hearing import Audio
from lingodroids.seeds import stream
from lingodroids.sim.acoustics import Air
from lingodroids.sim.camera import Light
from lingodroids.sim.pioneer import Pioneer
from lingodroids.sim.radio import Radio
from lingodroids.sim.settings import SimulationSettings
from lingodroids.sim.world import START_SPACING, World


class Office:
    def __init__(
        self, world: World, names: Sequence[str], settings: SimulationSettings, seed: int
    ) -> None:
        self.world, self.seed = world, seed
        light = Light(settings.camera.light_swing, stream(seed, "light"))
        starts = zip(names, world.start_poses(len(names), stream(seed, "start")), strict=True)
        self.pioneers = {name: Pioneer(name, pose, settings, light, seed) for name, pose in starts}
        self.air = Air(settings.sound, names, seed, world.obstruction, world.images)
        self.radio = Radio(settings.radio, stream(seed, "radio"))

    def advance(self, now: float, dt: float) -> dict[str, Audio]:
        """Move every robot, and return what each microphone picked up meanwhile."""
        for pioneer in self.pioneers.values():
            others = [each.body.centre for each in self.pioneers.values() if each is not pioneer]
            pioneer.move(now, dt, self.world.faces, others)
        positions = {name: pioneer.body.pose.point for name, pioneer in self.pioneers.items()}
        speeds = {name: pioneer.body.speed for name, pioneer in self.pioneers.items()}
        return self.air.listen(now, positions, speeds)

    def swap_battery(self, name: str, rng: np.random.Generator) -> None:
        """The robot loses power, and is put down anywhere that it could have driven to."""
        floor = self.world.start_room()
        for pioneer in self.pioneers.values():
            gaps = distances(floor, pioneer.body.centre)
            floor = floor[gaps >= min(START_SPACING, float(gaps.max()))]
        x, y = floor[rng.integers(len(floor))].tolist()
        pose = Pose(x, y, rng.uniform(-math.pi, math.pi))
        self.pioneers[name].switch_off()
        self.pioneers[name].body.place(pose)

    def seen_by(self, name: str) -> Floats:
        """The world's faces, and those of the other robots."""
        faces = self.world.faces
        for other, pioneer in self.pioneers.items():
            if other != name:
                faces = _with_robot(faces, self.world.robot_faces, *pioneer.body.centre)
        return faces


@kernel
def _with_robot(faces: Floats, robot_faces: Floats, x: float, y: float) -> Floats:
    joined = np.empty((len(faces) + len(robot_faces), faces.shape[1]))
    for face in range(len(faces)):
        for column in range(faces.shape[1]):
            joined[face, column] = faces[face, column]
    for face in range(len(robot_faces)):
        for column, shift in enumerate((x, y, x, y, 0.0, 0.0)):
            joined[len(faces) + face, column] = robot_faces[face, column] + shift
    return joined

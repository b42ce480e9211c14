import itertools
import math

import numpy as np
import pytest

from lingodroids.geometry import Pose, rigid_fit, wrap
from lingodroids.onboard.scanner import Scan
from lingodroids.sim.camera import Camera, CameraSettings, Light
from lingodroids.sim.range_finders import sweep
from lingodroids.sim.world import World, read_floor_plan


class Rig:
    """A robot carried through a world, with the simulator's usual noise and changing light."""

    def __init__(self, plan):
        self.world, self.rng = World(plan), np.random.default_rng(0)
        self.light = Light(CameraSettings().light_swing, self.rng)
        self.now, self.wheels, self.truths = 0.0, Pose(), []

    def shoot(self, pose, now=0.0):
        camera = Camera(CameraSettings(), self.light, self.rng)
        return camera.capture(now, pose, self.world.faces, self.world.strip)

    def scan(self, pose):
        return Scan(0, sweep(self.world.faces, pose, 181, self.rng)).points(Pose())

    def drive(self, slam, corners, senses=("camera",)):
        """From the first corner, wherever it was before. Its wheels run 2% long and veer."""
        poses = poses_along(corners)
        for before, pose in itertools.pairwise([poses[0], *poses]):
            step = before.to(pose)
            veer = math.radians(step.length)
            self.wheels = self.wheels.then(Pose(1.02 * step.x, step.y, step.heading + veer))
            self.now += 0.25
            self.truths.append(pose)
            image = self.shoot(pose, self.now) if "camera" in senses else None
            slam.update(
                self.now, self.wheels, image, self.scan(pose) if "laser" in senses else None
            )

    def error(self, slam):
        """The RMS distance from the truth, after rigid alignment."""
        slam.finish()
        track = np.array([pose.point for _, pose in slam.trajectory()])
        truth = np.array(self.truths)[:, :2]
        return math.sqrt(2 * np.mean((rigid_fit(track, truth).carry(track) - truth) ** 2))


def poses_along(corners):
    """A pose for each frame of a robot that turns on the spot and drives 0.1 m a frame."""
    poses = [Pose(*corners[0], -math.pi / 2)]
    for start, end in itertools.pairwise(corners):
        heading = math.atan2(end[1] - start[1], end[0] - start[0])
        turns = poses[-1].heading + np.linspace(0, wrap(heading - poses[-1].heading), 12)
        points = np.linspace(start, end, round(10 * math.dist(start, end)) + 1)
        poses += [Pose(*start, turn) for turn in turns.tolist()]
        poses += [Pose(x, y, heading) for x, y in points[1:].tolist()]
    return poses


@pytest.fixture
def rig_in():
    return Rig


@pytest.fixture
def rig():
    return Rig(read_floor_plan("office"))


@pytest.fixture
def laps():
    """Round the shelves in the office's south-east corner: 14 m each."""
    lap = [(4.7, 4.7), (4.7, 0.8), (7.8, 0.8), (7.8, 4.7)]
    return lambda count: [*lap * count, lap[0]]

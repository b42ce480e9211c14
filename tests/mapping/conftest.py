import numpy as np
import pytest

from lingodroids.sim.camera import Camera, CameraSettings, Light
from lingodroids.sim.world import World, read_floor_plan


@pytest.fixture
def shoot():
    """Frames of the built-in office, with the camera's usual noise and changing light."""
    world, rng = World(read_floor_plan("office")), np.random.default_rng(0)
    settings = CameraSettings()
    light = Light(settings.light_swing, rng)

    def shoot(pose, now=0.0):
        return Camera(settings, light, rng).capture(now, pose, world.faces, world.strip)

    return shoot

import math

import numpy as np
import pytest

from lingodroids.geometry import Pose
from lingodroids.sim.camera import Camera, CameraSettings, Light
from lingodroids.sim.world import World, read_floor_plan

OFFICE = World(read_floor_plan("office"))
MIDDLE = Pose(4.6, 4.7, 0.3)


def camera(noise=0.0, swing=0.0):
    rng = np.random.default_rng(0)
    return Camera(CameraSettings(noise=noise), Light(swing, rng), rng)


def shoot(pose, now=0.0, faces=OFFICE.faces, **settings):
    return camera(**settings).capture(now, pose, faces, OFFICE.strip).astype(float)


def test_five_frames_come_each_second():
    eye = camera()
    frames = [eye.capture(tick / 10, MIDDLE, OFFICE.faces, OFFICE.strip) for tick in range(20)]
    assert [frame is not None for frame in frames] == [True, False] * 10
    assert (frames[0].shape, frames[0].dtype) == ((32, 180), np.uint8)


def test_turning_left_by_forty_degrees_shifts_the_scene_twenty_columns_to_the_right():
    before, after = shoot(MIDDLE), shoot(MIDDLE.then(Pose(0, 0, math.radians(40))))
    assert np.mean(after != np.roll(before, 20, axis=1)) < 0.002
    assert np.mean(after != before) > 0.3


def test_each_frame_has_fresh_noise_of_the_set_size():
    eye = camera(noise=5)
    first, second = (eye.capture(now, MIDDLE, OFFICE.faces, OFFICE.strip) for now in (0, 1))
    assert np.std(first - shoot(MIDDLE)) == pytest.approx(5, abs=0.3)
    assert np.std(first.astype(float) - second) == pytest.approx(5 * math.sqrt(2), abs=0.4)


def test_the_light_changes_within_an_hour_unless_it_is_told_not_to():
    times = range(0, 3600, 100)
    levels = [shoot(MIDDLE, now, swing=0.3).mean() for now in times]
    assert max(levels) > 1.5 * min(levels)
    assert len({shoot(MIDDLE, now).mean() for now in times}) == 1


def test_daylight_favours_some_walls_over_others():
    gain = (shoot(MIDDLE, swing=0.3) / shoot(MIDDLE))[15]
    assert np.percentile(gain, 90) > 1.15 * np.percentile(gain, 10)


def test_two_doors_look_alike_from_close_by_though_their_surroundings_differ():
    first, second = (shoot(Pose(x, 1.3, -math.pi / 2)) for x in (3.45, 7.25))
    ahead = np.r_[83:97]
    assert first[:, ahead].std() > 10
    assert np.abs(first - second)[:, ahead].mean() < 1
    assert np.abs(first - second).mean() > 10


def test_another_robot_shows_below_the_horizon_at_its_bearing():
    pose = Pose(4.6, 3.2, 0.0)
    robot = OFFICE.robot_faces + np.array([4.6, 4.7, 4.6, 4.7, 0, 0])
    rows, columns = np.nonzero(shoot(pose, faces=np.vstack([OFFICE.faces, robot])) != shoot(pose))
    # It is 1.5 m to the left and 0.51 m wide, so it spans 80° to 100°.
    assert (columns.min(), columns.max()) == (40, 49)
    assert rows.min() > 16

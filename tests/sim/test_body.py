import math

import numpy as np
import pytest

from lingodroids.geometry import Pose
from lingodroids.sim.body import Body, OdometrySettings

NOTHING = np.zeros((0, 5))
WALL = np.array([[1.0, -5, 1, 5, 2]])
PERFECT = OdometrySettings(0, 0, 0, 0)


def body(settings=PERFECT, seed=0):
    return Body(Pose(), settings, np.random.default_rng(seed))


def drive(robot, steps, distance, turn=0.0, faces=NOTHING, others=()):
    """Whether the last step rolled."""
    return [robot.roll(distance, turn, 0.1, faces, others) for _ in range(steps)][-1]


def after(settings, *command):
    robots = [body(settings, seed) for seed in range(300)]
    for robot in robots:
        drive(robot, *command)
    return np.array([robot.pose for robot in robots]).T


def test_perfect_wheels_follow_their_encoders():
    robot = body()
    assert drive(robot, 100, math.pi / 100, math.pi / 200)
    assert robot.pose == pytest.approx((2, 2, math.pi / 2), abs=1e-3)
    assert robot.speed == pytest.approx(math.pi / 10)


def test_biases_fill_their_bounds_and_stay_within_them():
    biased = OdometrySettings(max_drift_deg_per_m=1, max_scale_error=0.02, slip_m=0, slip_deg=0)
    x, _, drift = after(biased, 4, 0.25)
    _, _, turned = after(biased, 4, 0.0, 0.25)
    for errors, bound in [(x - 1, 0.02), (np.degrees(drift), 1), (turned - 1, 0.02)]:
        assert (errors.min(), errors.max()) == pytest.approx((-bound, bound), rel=0.04)
        assert np.abs(errors).max() <= 1.003 * bound


@pytest.mark.parametrize("steps", [2, 20])
def test_slip_grows_with_the_root_of_the_distance_whatever_the_step(steps):
    x, _, heading = after(OdometrySettings(0, 0, slip_m=0.01, slip_deg=0.5), steps, 4 / steps)
    assert (x.std(), np.degrees(heading.std())) == pytest.approx((0.02, 1.0), rel=0.12)


def test_a_robot_at_rest_does_not_slip():
    robot = body(OdometrySettings())
    assert drive(robot, 10, 0.0)
    assert robot.pose == Pose()


@pytest.mark.parametrize(
    "obstacle", [{"faces": WALL}, {"others": [(1.2555, 0.0)]}], ids=["wall", "robot"]
)
def test_a_robot_stalls_when_its_nose_touches_and_can_back_away(obstacle):
    robot = body()
    assert not drive(robot, 50, 0.03, **obstacle)
    assert robot.pose.x == pytest.approx(0.78)  # the nose is 0.21 m ahead of the axle
    assert (robot.speed, robot.impacts) == (0, [pytest.approx(0.3)])
    assert drive(robot, 10, -0.03, **obstacle)
    assert not drive(robot, 50, 0.02, **obstacle)
    assert robot.impacts == pytest.approx([0.3, 0.2])


def test_the_tail_strikes_a_wall_in_a_turn_on_the_spot():
    robot = body()
    drive(robot, 75, 0.01, faces=WALL)
    assert not drive(robot, 300, 0.0, 0.01, faces=WALL)
    # The body's centre, 45.5 mm behind the axle, swings to within its radius of the wall.
    assert robot.pose.heading == pytest.approx(math.acos(0.0055 / 0.0455), abs=0.011)

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.geometry import Pose
from lingodroids.onboard.arcos_driver import DECELERATION, BaseState
from lingodroids.onboard.lms200 import Scan
from lingodroids.onboard.pioneer import BODY_CENTRE, BODY_RADIUS, LASER_POSE
from lingodroids.onboard.safety import REACTION_S, STALE_S, Drive, SafetyGate, SafetySettings

SILENCE = [(disc, math.inf) for disc in range(16)]
FINE = BaseState(0.0, Pose(3, -2, 1), 0.0, 0.0, SILENCE, False, False, True, False, 12.5)
ONWARD = Drive(0.3, 0.5, expires=9.0)


def gate(base=FINE, ahead=math.inf):
    made = SafetyGate(SafetySettings(), has_laser=True)
    made.feel(base)
    ranges = np.full(181, math.inf)
    ranges[90] = ahead
    made.see(Scan(0.0, ranges))
    return made


def test_it_starts_shut():
    assert SafetyGate(SafetySettings(), False).allow(0.0, ONWARD) == (0, 0, "stale sensors")


def test_a_clear_way_passes_the_velocity_up_to_the_limits():
    assert gate().allow(0.1, ONWARD) == (0.3, 0.5, "")
    assert gate().allow(0.1, Drive(-5, -5, 9.0)) == (-0.4, -1.2, "")


@pytest.mark.parametrize(
    ("base", "now", "drive", "reason"),
    [
        (FINE, STALE_S + 0.01, ONWARD, "stale sensors"),
        (FINE._replace(sonar=[]), 0.1, ONWARD, "stale sensors"),
        (FINE._replace(motors_on=False), 0.1, ONWARD, "motors off"),
        (FINE._replace(stalled=True), 0.1, ONWARD, "collision"),
        (FINE._replace(bumped=True), 0.1, ONWARD, "collision"),
        (FINE, 0.1, ONWARD._replace(expires=0.1), "no fresh velocity"),
        (FINE, 0.1, ONWARD._replace(speed=math.nan), "no fresh velocity"),
    ],
)
def test_it_shuts_and_says_why(base, now, drive, reason):
    assert gate(base).allow(now, drive) == (0, 0, reason)


def test_a_silent_laser_shuts_it():
    silent = gate()
    silent.feel(FINE._replace(time=1.0))
    assert silent.allow(1.0, ONWARD) == (0, 0, "stale sensors")


@given(gap=st.floats(0, 2))
def test_two_robots_that_drive_at_each_other_can_both_stop(gap):
    ahead = gap + BODY_RADIUS + BODY_CENTRE - LASER_POSE.x
    speed, _, _ = gate(ahead=ahead).allow(0.1, Drive(0.4, 0, 9.0))
    assert 2 * (speed * REACTION_S + speed**2 / (2 * DECELERATION)) <= gap + 1e-9
    assert gate(ahead=ahead).allow(0.1, Drive(-0.2, 0, 9.0))[0] == -0.2


def test_the_tail_does_not_swing_into_a_wall_beside_it():
    wall_on_the_right = gate(FINE._replace(sonar=[(8, 0.1)]))
    assert wall_on_the_right.allow(0.1, Drive(0, 1, 9.0))[1] == 0
    assert wall_on_the_right.allow(0.1, Drive(0, -1, 9.0))[1] == -1


def test_an_echo_outlasts_one_dropout_but_not_several():
    sonar = gate(FINE._replace(sonar=[(3, 0.05)]))
    speeds = []
    for _ in range(4):
        sonar.feel(FINE)
        speeds.append(sonar.allow(0.1, ONWARD)[0])
    assert (speeds[0], speeds[-1]) == (0, 0.3)

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.geometry import Pose
from lingodroids.onboard.arcos_driver import BaseState
from lingodroids.onboard.pioneer import BODY_CENTRE, BODY_RADIUS, DECELERATION, LASER_POSE
from lingodroids.onboard.safety import CREEP, REACTION_S, STALE_S, Drive, SafetyGate, SafetySettings
from lingodroids.onboard.scanner import Scan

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
    assert SafetyGate(SafetySettings(), False).allow(0.0, ONWARD) == (0, 0, "base silent")


def test_a_clear_way_passes_the_velocity_up_to_the_limits():
    assert gate().allow(0.1, ONWARD) == (0.3, 0.5, "")
    assert gate().allow(0.1, Drive(-5, -5, 9.0)) == (-0.4, -1.2, "")


@pytest.mark.parametrize(
    ("base", "now", "drive", "reason"),
    [
        (FINE, STALE_S + 0.01, ONWARD, "base silent"),
        (FINE._replace(sonar=[]), 0.1, ONWARD, "sonar silent"),
        (FINE._replace(stop_pressed=True, motors_on=False), 0.1, ONWARD, "STOP pressed"),
        (FINE, 0.1, ONWARD._replace(hold="emergency stop"), "emergency stop"),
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
    assert silent.allow(1.0, ONWARD) == (0, 0, "laser silent")


def faults_without(lost, discs=range(16)):
    """As the controller sends them: a packet every 100 ms, with the discs that fired since."""
    sonar, faults = SafetyGate(SafetySettings(), has_laser=False), []
    for packet in range(30):
        fired = [cycle % 8 for cycle in range(packet * 5 // 2, (packet + 1) * 5 // 2)]
        readings = [(disc, math.inf) for disc in discs if disc % 8 in fired]
        if packet not in lost:
            sonar.feel(FINE._replace(time=packet / 10, sonar=readings))
        faults.append(sonar.fault(packet / 10))
    return faults


@pytest.mark.parametrize("packet", range(8, 12))
def test_one_lost_packet_is_borne(packet):
    assert not any(faults_without({packet}))


def test_after_a_silence_it_stays_shut_until_every_disc_has_reported_again():
    assert faults_without(range(10, 20))[19:24] == ["base silent", *["sonar silent"] * 3, ""]


def test_a_side_that_never_reports_shuts_it_unless_that_is_an_absent_rear_array():
    assert faults_without({10, 13, 16, 19})[19] == "sonar silent"
    assert faults_without((), discs=range(8, 16))[-1] == "sonar silent"
    assert not any(faults_without((), discs=range(8)))


def test_with_no_rear_sonar_it_only_creeps_backwards():
    front_only = gate(FINE._replace(sonar=SILENCE[:8]))
    assert [front_only.allow(0.1, Drive(way, 0, 9.0))[0] for way in (0.3, -0.3)] == [0.3, -CREEP]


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


@given(gap=st.floats(0, 2))
def test_a_robot_whose_cable_is_pulled_coasts_into_nothing_that_it_saw(gap):
    ahead = gap + BODY_RADIUS + BODY_CENTRE - LASER_POSE.x
    speed, _, _ = gate(ahead=ahead).allow(0.1, Drive(0.4, 0, 9.0))
    assert speed <= CREEP + 1e-9 or speed * 2.0 + speed**2 / (2 * DECELERATION) <= gap
    assert speed == 0.4 or gap < 1.0


@pytest.mark.parametrize("way", [1, -1])
def test_a_pressed_bumper_lets_it_only_creep_back(way):
    bumped = gate(FINE._replace(bumped=True, way_out=-way))
    assert bumped.allow(0.1, Drive(0.3 * way, 0, 9.0)) == (0, 0, "collision")
    assert bumped.allow(0.1, Drive(0, 1, 9.0)) == (0, 0, "collision")
    assert bumped.allow(0.1, Drive(-0.3 * way, 1, 9.0)) == (-CREEP * way, 0, "")


def test_a_flat_battery_shuts_it_until_it_is_charged_but_a_dip_does_not():
    battery, faults = SafetyGate(SafetySettings(), has_laser=False), []
    volts = [12.0, *[10.9] * 4, 11.1, *[10.9] * 6, 11.7, 11.9]
    for second, reading in enumerate(volts):
        battery.feel(FINE._replace(time=second, volts=reading))
        faults.append(battery.fault(second))
    assert faults == [""] * 11 + ["low battery"] * 2 + [""]


def test_with_sonar_alone_it_slows_for_what_is_close_alongside():
    speeds = []
    for echo in (0.14, 0.3, 0.5):
        sonar = SafetyGate(SafetySettings(), has_laser=False)
        sonar.feel(FINE._replace(sonar=[(15, echo)]))
        speeds.append(sonar.allow(0.1, Drive(0.4, 0, 9.0))[0])
    assert speeds[0] <= 0.1 < speeds[1] < speeds[2] == 0.4

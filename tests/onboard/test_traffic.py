import math

import numpy as np
import pytest

from lingodroids.geometry import Pose
from lingodroids.onboard.pioneer import FRONT_DISCS, LASER_POSE, SONAR_POSES
from lingodroids.onboard.scanner import Scan
from lingodroids.onboard.traffic import Traffic

AHEAD, LEFT = 3, 0  # discs


def facing_a_board(laser, own_speed, its_speed):
    traffic = Traffic(1.0, FRONT_DISCS)
    for time in np.arange(5) * 0.32:
        robot, board = Pose(own_speed * time), 2 - its_speed * time
        if laser:
            ranges = np.full(181, math.inf)
            ranges[80:101] = (board - robot.then(LASER_POSE).x) / np.cos(np.radians(range(-10, 11)))
            scan = Scan(time, ranges)
            traffic.see(scan, robot, scan.points(robot))
        else:
            disc = robot.then(SONAR_POSES[AHEAD])
            traffic.hear(time, robot, np.array([(AHEAD, board - disc.x)]))
    return traffic, time


@pytest.mark.parametrize("laser", [True, False])
@pytest.mark.parametrize("own_speed", [0, 0.4])
@pytest.mark.parametrize("its_speed", [-0.3, 0, 0.2, 0.4])
def test_only_what_itself_comes_nearer_is_seen_and_not_for_long(laser, own_speed, its_speed):
    traffic, now = facing_a_board(laser, own_speed, its_speed)
    assert bool(len(traffic.points(now))) == (its_speed > 0)
    assert not len(traffic.points(now + 1.1))


@pytest.mark.parametrize(("is_wall", "seen"), [(True, False), (False, True)])
def test_a_robot_that_keeps_pace_is_told_from_a_wall_which_answers_ahead_too(is_wall, seen):
    traffic = Traffic(1.0, FRONT_DISCS)
    for time in np.arange(8) * 0.32:
        readings = (LEFT, 0.5), (LEFT + 1, 0.57 if is_wall else math.inf)
        traffic.hear(time, Pose(0.4 * time), np.array(readings))
    assert bool(len(traffic.points(time))) == seen

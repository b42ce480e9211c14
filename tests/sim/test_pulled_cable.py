"""A cable is pulled as two robots converge, and that base drives on for its watchdog's 2 s.

PULLED_CABLES=400 runs more encounters.
"""

import math
import os
from pathlib import Path

import numpy as np
import pytest

from lingodroids.geometry import Pose
from lingodroids.onboard import local_paths
from lingodroids.onboard.pioneer import BODY_RADIUS
from lingodroids.sim.faults import Fault

HALL, MIDDLE = str(Path(__file__).parent / "worlds" / "hall.toml"), Pose(4, 4)
FIRST = int(os.environ.get("FIRST_PULLED_CABLE", 0))
SEEDS = range(FIRST, FIRST + int(os.environ.get("PULLED_CABLES", 8)))
ONCE_FAILED = [1099]  # with no lasers, each forgot that the other was moving as they slowed
RUN_UP, TOP_SPEED = 2.0, 0.4


def drive_across(mind, swerves):
    """In place of its orders: straight on, or by its own planner round what is in the way."""
    navigator = mind._navigator

    def step(_):
        navigator.velocity = TOP_SPEED, 0.0
        if swerves:
            navigator.look()
            here = navigator.odometry
            path = local_paths.plan(navigator.surroundings, here.point, (2 * RUN_UP, 0), 0.1)
            navigator.velocity = local_paths.follow(path, here, TOP_SPEED)

    mind.duty.step = step


def knock(scenario, seed, laser, swerves, gap, angle=math.pi, aside=0.0):
    """The hardest collision, if the cable comes out once the bodies are `gap` apart."""
    starts = MIDDLE.then(Pose(-RUN_UP)), MIDDLE.then(Pose(0, 0, angle)).then(Pose(-RUN_UP, aside))
    day = scenario(starts, seed=seed, world=HALL, robot={"laser": laser})
    for mind in day.minds:
        drive_across(mind, swerves)
    lockstep, reach = day.lockstep, gap + 2 * BODY_RADIUS
    day.until(lambda: all(body.speed for body in day.bodies), seconds=8)
    day.until(lambda: math.dist(*(b.centre for b in day.bodies)) < reach or lockstep.now > 12, 13)
    lockstep.faults.schedule.append(Fault("base-unplugged", "alpha", lockstep.now, 60))
    day.wait(3)
    assert not any(body.speed for body in day.bodies)
    return day.hardest_knock


def encounter(seed):
    """Half are head-on, and the rest cross at 60° or more."""
    rng = np.random.default_rng(seed)
    angle = math.pi if seed % 8 < 4 else rng.choice([-1, 1]) * rng.uniform(math.pi / 3, math.pi)
    return seed, seed % 2 == 0, seed % 4 < 2, rng.uniform(0.2, 2), angle, rng.uniform(-0.5, 0.5)


@pytest.mark.parametrize("laser", [True, False])
@pytest.mark.parametrize("gap", [0.6, 0.85, 1.1])
def test_robots_that_drive_head_on_do_not_touch(scenario, laser, gap):
    assert knock(scenario, 7, laser, swerves=False, gap=gap) == 0


@pytest.mark.parametrize("seed", sorted({*SEEDS, *ONCE_FAILED}))
def test_robots_that_converge_in_any_way_do_not_collide(scenario, seed):
    assert knock(scenario, *encounter(seed)) <= 0.1

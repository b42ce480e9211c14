"""One fault in each short experiment. FAULT_SCENARIOS=200 runs more of them."""

import math
import os
from collections import Counter
from typing import get_args

import numpy as np
import pytest

from lingodroids.games.messages import Entry
from lingodroids.geometry import Pose
from lingodroids.host.journal import GamePlayed, OrderFinished, Trouble
from lingodroids.sim.faults import DOWNING, Fault, Kind

KINDS = [kind for kind in get_args(Kind) if kind not in DOWNING]  # those are in test_resume.py
FIRST = int(os.environ.get("FIRST_FAULT_SCENARIO", 0))
SEEDS = range(FIRST, FIRST + int(os.environ.get("FAULT_SCENARIOS", len(KINDS))))
ONCE_FAILED = [330]  # with no laser, a noisy cable hid the other robot
RECOVERY_S = 30


def is_in_a_game(day):
    """The robots have heard each other, and are about to talk."""
    return any(mind.player.attention for mind in day.minds)


@pytest.mark.parametrize("seed", sorted({*SEEDS, *ONCE_FAILED}))
def test_a_fault_harms_no_robot_and_no_game(scenario, den, seed):
    rng = np.random.default_rng(seed)
    kind, victim, at_speed = KINDS[seed % len(KINDS)], int(rng.integers(2)), seed % 2 == 0
    laser = kind.startswith("laser") or seed % 4 < 2
    world, experiment = "office" if at_speed else den, {"exploring_limit_s": 40.0}
    day = scenario(seed=1000 + seed, world=world, robot={"laser": laser}, experiment=experiment)
    lockstep = day.lockstep
    if at_speed:
        day.wait(rng.uniform(3, 30))
        day.until(lambda: day.bodies[victim].speed > 0.3, seconds=600)
    else:
        day.until(lambda: is_in_a_game(day), seconds=600)
        day.wait(0.1 * rng.integers(4))
    duration = float(rng.choice([0.4, 1.5, 3, 8, 20]))
    lockstep.faults.schedule.append(Fault(kind, day.settings.names[victim], lockstep.now, duration))
    day.wait(duration + 0.1)

    poses, played = [body.pose for body in day.bodies], len(day.recorded(GamePlayed))
    owed = not at_speed and not played

    def is_going():
        moved = [body.pose for body in day.bodies] != poses
        is_clear = not any(lockstep.host.supervisor.troubles.values())
        return is_clear and (day.recorded(GamePlayed) if owed else moved)

    day.until(is_going, seconds=lockstep.now + RECOVERY_S)
    finished = len(day.recorded(OrderFinished))
    day.until(lambda: len(day.recorded(OrderFinished)) > finished, seconds=lockstep.now + 600)
    day.until(lambda: not is_in_a_game(day), seconds=lockstep.now + RECOVERY_S)
    day.wait(1)
    assert day.hardest_knock <= 0.1
    said = Counter(game.response for game in day.recorded(GamePlayed))
    assert set(said.values()) <= {1} and (said or at_speed)
    for log in day.logs.values():
        assert Counter(each.response for each in log if isinstance(each, Entry)) == said


def test_the_emergency_stop_holds_until_it_is_released_and_costs_no_game_time(scenario):
    day = scenario(experiment={"exploring_limit_s": 30.0})
    supervisor, director = day.lockstep.host.supervisor, day.lockstep.host.director
    day.until(lambda: all(body.speed > 0.3 for body in day.bodies), seconds=25)
    supervisor.halt = True
    day.wait(1.5)
    poses = [body.pose for body in day.bodies]
    supervisor.halt = None  # as a restarted host would have it
    day.wait(60)
    assert [body.pose for body in day.bodies] == poses
    assert director.progress[0] == 0
    supervisor.halt = False
    day.until(lambda: any(body.speed > 0.1 for body in day.bodies), day.lockstep.now + 5)


def test_a_robot_stops_within_two_seconds_of_its_last_heartbeat_and_its_partner_waits(scenario):
    day = scenario()
    day.until(lambda: day.lockstep.now > 9 and day.bodies[0].speed > 0.35, seconds=60)
    day.lockstep.faults.schedule.append(Fault("cut-from-host", "alpha", day.lockstep.now, 60))
    day.wait(2.8)  # and half a second of braking
    assert day.bodies[0].speed == 0
    day.wait(3)
    assert day.bodies[1].speed == 0
    assert day.recorded(Trouble)[-1] == Trouble("alpha", "not answering")


def test_a_robot_moved_while_its_base_was_off_finds_itself_and_loses_no_time_by_it(scenario, den):
    day = scenario(world=den, experiment={"exploring_limit_s": 50.0})
    day.until(lambda: day.recorded(OrderFinished), seconds=60)
    day.wait(1)
    mind, body = day.minds[0], day.bodies[0]
    frame, order = body.pose.then(mind.slam.pose.inverse()), mind.order
    left_s = mind.duty.left_s
    day.lockstep.faults.schedule.append(Fault("base-unplugged", "alpha", day.lockstep.now, 30))
    day.wait(10)
    others = body.pose.point, day.bodies[1].pose.point
    spots = Pose(0.8, 0.8, 1.0), Pose(4.7, 2.8, 2.0), Pose(4.7, 0.8, 3.0), Pose(0.8, 2.4)
    body.place(max(spots, key=lambda spot: min(math.dist(spot.point, at) for at in others)))
    day.until(lambda: mind._locator.finder, seconds=120)
    lost_at = mind._navigator.now
    mind._navigator.surroundings.add_contact(lost_at, np.array([mind._navigator.odometry.point]))
    day.until(lambda: not mind._locator.finder, seconds=400)
    assert mind.order is order and mind.duty.left_s > left_s - 3
    assert mind._navigator.now - lost_at < 0.5  # by which a script keeps its own deadlines
    assert not mind._navigator.surroundings._contacts
    day.wait(5)
    assert math.dist(frame.then(mind.slam.pose).point, body.pose.point) < 0.3

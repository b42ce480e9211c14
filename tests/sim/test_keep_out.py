"""Scenarios: a robot with the operator's marks on its map."""

import math

import numpy as np
import pytest

from lingodroids.geometry import Place, Pose
from lingodroids.host.journal import OrderFinished, Trouble
from lingodroids.mapping.settings import WheelSettings
from lingodroids.messages import Teleoperate
from lingodroids.onboard.memory import Memory
from lingodroids.onboard.past import Past

START, PARTNER = Pose(1.2, 1.8, 0.0), Pose(4.6, 1.8, 1.0)
NO_GAMES = dict.fromkeys(
    ("where_are_we", "initial_go_to", "how_far", "what_direction", "where_is_there", "final_go_to"),
    0,
)


@pytest.mark.parametrize("laser", [True, False])
def test_a_robot_explores_its_own_side_of_a_line_and_ends_at_home(scenario, den, laser):
    experiment = {"games": NO_GAMES, "exploring_limit_s": 60.0}
    day = scenario([START, PARTNER], world=den, robot={"laser": laser}, experiment=experiment)
    for mind, start in zip(day.minds, (START, PARTNER), strict=True):
        mind.marks.ends += [Place(0, *start.to(Pose(3.4, y)).point) for y in (0, 3.6)]
    day.minds[0].marks.home = Place(0)
    day.until(lambda: not day.lockstep.host.director.task, seconds=300)
    track = np.array(day.tracks)[:, 0]
    assert 2.3 < track[:, 0].max() < 3.3
    assert np.array(day.tracks)[:, 1, 0].min() > 3.5
    assert math.dist(track[-1], START.point) < 0.4


@pytest.mark.parametrize(("stood_at", "moves"), [(Pose(1.3, 1.7, 2.0), True), (PARTNER, False)])
def test_with_a_marked_map_it_moves_only_if_it_is_at_home(scenario, den, tmp_path, stood_at, moves):
    first = scenario([START, PARTNER], world=den, experiment={"exploring_limit_s": 50.0})
    first.until(lambda: first.recorded(OrderFinished), seconds=60)
    first.minds[0].marks.home = Place(0)
    first.minds[0].duty.order = Teleoperate(0, 0.0)
    Memory(tmp_path, "alpha").keep(first.minds[0])

    day = scenario([stood_at, Pose(3.0, 2.8)], world=den)
    day.lockstep.start_robot("alpha", Past(*Memory(tmp_path, "alpha").load_marked(WheelSettings())))
    mind = day.lockstep.minds["alpha"]
    day.wait(10)
    assert (day.bodies[0].pose != stood_at) == moves
    if moves:
        assert START.then(mind.slam.pose) == pytest.approx(day.bodies[0].pose, abs=0.15)
    else:
        assert Trouble("alpha", "not at home") in day.journal

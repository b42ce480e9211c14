"""Scenarios: the real robot software, in the built-in office."""

import math

import numpy as np
import pytest
from scipy.spatial import KDTree

from lingodroids.geometry import Pose
from lingodroids.host.journal import GamePlayed, OrderFinished

CORRIDORS = [(0.7, 6.4), (2.5, 7.8), (6.4, 7.8), (8.3, 6.4), (7.8, 2.5), (4.6, 1.0), (1.0, 2.8)]


@pytest.mark.parametrize("laser", [True, False])
def test_exploring_covers_every_corridor_without_a_hard_knock(scenario, laser):
    day = scenario(robot={"laser": laser})
    day.until(lambda: day.recorded(OrderFinished), seconds=900)
    for track in np.swapaxes(day.tracks, 0, 1):
        assert KDTree(track).query(CORRIDORS)[0].max() < 1.0
    assert day.hardest_knock < 0.1


@pytest.mark.parametrize("laser", [True, False])
@pytest.mark.parametrize("headings", [(0, math.pi), (math.pi / 2, math.pi / 2), (2.4, -0.7)])
def test_robots_that_touch_get_apart(scenario, laser, headings):
    centres = (Pose(4.2, 4.7, headings[0]), Pose(4.715, 4.7, headings[1]))
    day = scenario([centre.then(Pose(0.0455)) for centre in centres], robot={"laser": laser})
    day.until(lambda: math.dist(*(body.centre for body in day.bodies)) > 1.5, seconds=90)


def test_a_bad_radio_neither_loses_nor_repeats_a_game(scenario):
    day = scenario(
        [Pose(4.2, 4.7), Pose(5.2, 4.7)],
        experiment={"exploring_limit_s": 10.0},
        simulation={"radio": {"loss": 0.25, "duplicates": 0.3}},
    )
    minds = day.lockstep.minds.values()
    day.until(lambda: len(day.recorded(GamePlayed)) == 3, seconds=1500)
    day.until(lambda: all(len(mind.player.journal) == 3 for mind in minds), seconds=1500)
    said = [game.response for game in day.recorded(GamePlayed)]
    assert [response.request.game for response in said] == [1, 2, 3]
    for mind in minds:
        assert [entry.response for entry in mind.player.journal.values()] == said

import math

import pytest

from lingodroids.games.messages import Request, Response
from lingodroids.geometry import Pose
from lingodroids.host.agenda import Stage
from lingodroids.host.journal import GamePlayed
from lingodroids.messages import Game, Play
from lingodroids.sim.office import Office
from lingodroids.sim.settings import SimulationSettings
from lingodroids.sim.truth import Truth
from lingodroids.sim.world import World, read_floor_plan


@pytest.fixture
def office():
    return Office(World(read_floor_plan("office")), ("ann", "bob"), SimulationSettings(), 0)


def played(game, kind):
    """At as many seconds as its number."""
    order = Play(0, 60.0, game, kind, "ann", "bob", 0.0)
    return GamePlayed(Stage.EXPLORATION, game, order, Response(Request(game, kind, ()), "kuzo"))


def test_a_meeting_claimed_through_a_wall_is_caught(office):
    truth = Truth(office)
    office.pioneers["ann"].body.pose = Pose(8.5, 3.5)
    for time, x in enumerate((9.7, 7.7, 1), 1):
        office.pioneers["bob"].body.pose = Pose(x, 3.5)
        truth.watch(time)
    for game, kind in enumerate((Game.WHERE_ARE_WE, Game.WHERE_ARE_WE, Game.HOW_FAR), 1):
        truth.check(played(game, kind))
    scores = truth.scores({})
    assert (scores["meetings"], scores["meetings_through_walls"]) == (2, 1)
    assert scores["farthest_meeting_m"] == pytest.approx(1.2)


def test_map_error_ignores_the_frame_but_not_the_scale(office):
    truth = Truth(office)
    for time, x in ((1.0, 0), (2.0, 2)):
        office.pioneers["ann"].body.pose = Pose(x, 5)
        truth.watch(time)
    frame, error = truth.fit("ann", [(1.0, Pose(0, 0)), (2.0, Pose(0, 2.2))])
    assert error == pytest.approx(0.1)
    assert frame.heading == pytest.approx(-math.pi / 2)

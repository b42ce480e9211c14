"""Scenarios: robots that find each other by ear, make room for each other, and teach a newcomer."""

import math
from pathlib import Path

import numpy as np
import pytest

from lingodroids.geometry import Pose
from lingodroids.host.journal import GamePlayed, GoToPlayed
from lingodroids.messages import Mark

DEAD_END = str(Path(__file__).parent / "worlds" / "dead_end.toml")


def truly(day, robot, point):
    """A point of a robot's map, on the floor plan."""
    mind, body = day.minds[robot], day.bodies[robot]
    return body.pose.then(mind.slam.pose.inverse()).carry(np.array(point))


@pytest.mark.parametrize(("comes_closer", "least", "most"), [(True, 0, 0.5), (False, 0.5, 1.6)])
def test_a_hearer_that_comes_closer_names_the_speakers_spot(
    scenario, den, comes_closer, least, most
):
    day = scenario(
        world=den, experiment={"exploring_limit_s": 50.0}, language={"come_closer": comes_closer}
    )
    day.until(lambda: len(day.recorded(GamePlayed)) == 3, seconds=600)
    day.wait(0.5)
    spots = [[truly(day, n, at) for at in day.minds[n].player.meetings().values()] for n in (0, 1)]
    assert least <= np.median([math.dist(*pair) for pair in zip(*spots, strict=True)]) <= most


@pytest.mark.parametrize("gives_way", [True, False])
def test_a_robot_parked_in_the_only_way_moves_if_it_is_asked(scenario, gives_way):
    """Alpha's home is the passage's far end, and beta's is in the passage."""
    homes = Pose(6.4, 1.55, math.pi), Pose(3.9, 1.55, math.pi)
    experiment = {"stages": ["exploration"], "games": {"where_are_we": 0}, "go_to_limit_s": 60.0}
    day = scenario(homes, world=DEAD_END, experiment=experiment, language={"give_way": gives_way})
    day.wait(1)
    for mind in day.minds:
        mind.marks.add(Mark("home"), mind.slam.here)
    day.until(lambda: not day.lockstep.host.director.task, seconds=600)
    assert (math.dist(day.bodies[0].pose.point, homes[0].point) < 0.5) == gives_way
    assert day.hardest_knock == 0


def test_a_newcomer_learns_the_founders_words_and_meets_them(scenario, den):
    games = dict.fromkeys(["initial_go_to", "how_far", "what_direction", "where_is_there"], 0)
    games |= {"where_are_we": 1, "lessons": 2, "final_go_to": 2}
    stages = ["exploration", "generative", "final"]
    experiment = {"stages": stages, "games": games, "newcomers": 1, "exploring_limit_s": 40.0}
    day = scenario(world=den, robots=3, experiment=experiment)
    day.until(lambda: day.lockstep.host.director.stage == "generative", seconds=900)
    founded = day.minds[0].player.readings()
    assert founded and not day.minds[2].player.readings()
    day.until(lambda: len(day.recorded(GoToPlayed)) == 2, seconds=2000)
    assert founded.keys() & day.minds[2].player.readings().keys()
    with_newcomer = [
        g for g in day.recorded(GoToPlayed) if "gamma" in (g.order.speaker, g.order.hearer)
    ]
    assert len(with_newcomer) == 2 and all(game.outcome.met for game in with_newcomer)

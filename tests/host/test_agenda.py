import itertools

import pytest

from lingodroids.host.agenda import ExperimentSettings, GameCounts, agenda
from lingodroids.messages import Game, Part, Play

TASKS = agenda(ExperimentSettings(), ["ann", "bob"])


def plays(tasks):
    return [order for _, order in tasks if isinstance(order, Play)]


def test_the_default_agenda_is_the_papers_five_stages():
    steps = [
        (stage, order.kind if isinstance(order, Play) else type(order).__name__)
        for stage, order in TASKS
        if not isinstance(order, Part)
    ]
    assert [(*step, len(list(run))) for step, run in itertools.groupby(steps)] == [
        ("exploration", "Explore", 1),
        ("exploration", "where-are-we", 100),
        ("exploration", "Survey", 1),
        ("initial", "go-to", 50),
        ("initial", "Survey", 1),
        ("generative", "how-far", 100),
        ("generative", "what-direction", 100),
        ("generative", "where-is-there", 100),
        ("generative", "Survey", 1),
        ("further-exploration", "Explore", 1),
        ("further-exploration", "Survey", 1),
        ("final", "go-to", 50),
        ("final", "Survey", 1),
        ("final", "GoHome", 1),
    ]


def test_orders_count_from_zero_and_games_from_one():
    assert [order.number for _, order in TASKS] == list(range(708))
    assert [order.game for order in plays(TASKS)] == list(range(1, 501))


def test_the_players_part_before_each_game_in_which_they_must_meet_and_no_other():
    for (_, before), (_, order) in itertools.pairwise(TASKS):
        must_meet = isinstance(order, Play) and order.kind in (Game.WHERE_ARE_WE, Game.GO_TO)
        assert isinstance(before, Part) == must_meet
        if must_meet:
            assert set(before.robots) == {"ann", "bob"}


def test_robots_take_turns_to_speak():
    turns = [(order.speaker, order.hearer) for order in plays(TASKS)]
    assert turns == [("ann", "bob"), ("bob", "ann")] * 250
    trio = plays(agenda(ExperimentSettings(), "abc"))[:4]
    assert [order.speaker + order.hearer for order in trio] == ["ab", "bc", "ca", "ab"]


def test_each_kind_of_game_cools_from_the_set_temperature_to_zero():
    settings = ExperimentSettings(GameCounts(5, 0, 3, 2, 1, 0), temperature=0.2)
    temperatures = [order.temperature for order in plays(agenda(settings, "ab"))]
    assert temperatures == pytest.approx([0.2, 0.15, 0.1, 0.05, 0, 0.2, 0.1, 0, 0.2, 0, 0.2])

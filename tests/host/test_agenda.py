import itertools
from collections import Counter

import pytest

from lingodroids.errors import UserError
from lingodroids.host.agenda import ExperimentSettings, GameCounts, agenda, turns
from lingodroids.messages import Explore, Game, Part, Play
from lingodroids.settings import convert
from lingodroids.sim.settings import RunSettings

TASKS = agenda(ExperimentSettings(), ["ann", "bob"])


def plays(tasks, kind=None):
    orders = (task.order for task in tasks if isinstance(task.order, Play))
    return [order for order in orders if kind in (None, order.kind)]


def outline(tasks):
    steps = [
        (stage, order.kind if isinstance(order, Play) else type(order).__name__)
        for stage, _, order, _ in tasks
        if not isinstance(order, Part)
    ]
    return [(*step, len(list(run))) for step, run in itertools.groupby(steps)]


def test_the_default_agenda_is_the_papers_five_stages():
    assert outline(TASKS) == [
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


def test_the_settings_choose_the_stages_and_add_games():
    settings = ExperimentSettings(
        stages=("generative",), games=GameCounts(0, 0, 2, 0, 0, 0), more_games={"how-near": 3}
    )
    assert outline(agenda(convert({"stages": ["initial"]}, ExperimentSettings, ""), "ab")) == [
        ("initial", "go-to", 50),
        ("initial", "Survey", 1),
        ("initial", "GoHome", 1),
    ]
    assert [order.kind for order in plays(agenda(settings, "ab"))] == ["how-far"] * 2 + [
        "how-near"
    ] * 3


@pytest.mark.parametrize(
    "table",
    [
        {"stages": ["final", "initial"]},
        {"stages": ["final", "final"]},
        {"stages": []},
        {"more_games": {"go-to": 3}},
    ],
)
def test_muddled_stages_and_games_are_refused(table):
    with pytest.raises(UserError, match=next(iter(table))):
        convert(table, ExperimentSettings, "file")


def test_the_players_part_before_each_go_to_game():
    for before, task in itertools.pairwise(TASKS):
        must_meet = isinstance(task.order, Play) and task.order.kind == Game.GO_TO
        assert isinstance(before.order, Part) == must_meet
        if must_meet:
            assert set(before.order.robots) == {"ann", "bob"}


def test_two_robots_take_turns_to_speak():
    pairs = [(order.speaker, order.hearer) for order in plays(TASKS) if order.speaker]
    assert pairs == [("ann", "bob"), ("bob", "ann")] * 200


@pytest.mark.parametrize("count", range(2, 9))
def test_in_a_league_everyone_speaks_once_to_everyone_and_a_round_needs_nobody_twice(count):
    robots = "abcdefgh"[:count]
    league = list(itertools.islice(turns(robots), count * (count - 1)))
    assert Counter(league) == Counter(itertools.permutations(robots, 2))
    for start in range(0, len(league), count // 2):
        assert len(set(sum(league[start : start + count // 2], ()))) == count // 2 * 2


def test_more_robots_play_more_where_are_we_games():
    assert len(plays(agenda(ExperimentSettings(), "abcdefgh"), Game.WHERE_ARE_WE)) == 250


def test_each_kind_of_game_cools_from_the_set_temperature_to_zero():
    settings = ExperimentSettings(games=GameCounts(5, 0, 3, 2, 1, 0), temperature=0.2)
    temperatures = [order.temperature for order in plays(agenda(settings, "ab"))]
    assert temperatures == pytest.approx([0.2, 0.15, 0.1, 0.05, 0, 0.2, 0.1, 0, 0.2, 0, 0.2])


def test_a_newcomer_waits_until_the_language_is_made_and_then_only_hears_it():
    tasks = agenda(ExperimentSettings(newcomers=1), "abc")
    games = [task for task in tasks if isinstance(task.order, Play) and "c" in task.robots]
    lessons = plays(task for task in games if task.stage == "generative")
    assert {task.stage for task in games} == {"generative", "final"}
    assert {(order.hearer, order.temperature) for order in lessons} == {("c", 0)}
    assert Counter(order.kind for order in lessons) == dict.fromkeys(set(Game) - {"go-to"}, 100)


def test_newcomers_need_two_founders():
    with pytest.raises(UserError, match="takes two"):
        agenda(ExperimentSettings(newcomers=1), "ab")


def test_a_game_that_no_plugin_adds_is_refused():
    with pytest.raises(UserError, match="adds 'how-near'"):
        convert({"experiment": {"more_games": {"how-near": 3}}}, RunSettings, "file")


def test_only_the_exploration_behind_the_doors_is_a_second_one():
    tasks = agenda(ExperimentSettings(newcomers=1), ("a", "b", "c"))
    explorations = [
        (task.robots, task.order.again) for task in tasks if isinstance(task.order, Explore)
    ]
    assert explorations == [(("a", "b"), False), (("c",), False), (("a", "b", "c"), True)]

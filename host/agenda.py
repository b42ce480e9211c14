"""The paper's five stages, as a list of orders."""

import enum
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import msgspec

from lingodroids.messages import Explore, Game, GoHome, Order, Part, Play, Survey
from lingodroids.settings import NonNegative, Positive, Settings

TALKING_LIMIT_S = 60.0

Games = Annotated[int, msgspec.Meta(ge=0, le=2000)]


class Stage(enum.StrEnum):
    EXPLORATION = "exploration"
    INITIAL = "initial"
    GENERATIVE = "generative"
    FURTHER_EXPLORATION = "further-exploration"
    FINAL = "final"


class GameCounts(Settings, frozen=True):
    where_are_we: Games = 100
    initial_go_to: Games = 50
    how_far: Games = 100
    what_direction: Games = 100
    where_is_there: Games = 100
    final_go_to: Games = 50


class ExperimentSettings(Settings, frozen=True):
    games: GameCounts = GameCounts()
    temperature: NonNegative = 0.1  # at the first game of each kind; it cools to 0 by the last
    go_to_limit_s: Positive = 240.0
    exploring_limit_s: Positive = 1200.0
    meeting_limit_s: Positive = 1800.0
    parting_limit_s: Positive = 120.0


class Task(NamedTuple):
    stage: Stage
    order: Order


def agenda(settings: ExperimentSettings, robots: Sequence[str]) -> list[Task]:
    """Robots take turns as the speaker. An order's number is its place in the list."""
    tasks: list[Task] = []
    counts = settings.games
    played = 0

    def play(stage: Stage, kind: Game, count: int, limit: float) -> None:
        nonlocal played
        for index in range(count):
            pair = robots[played % len(robots)], robots[(played + 1) % len(robots)]
            played += 1
            # Parting first spreads the names over the room, and leaves no meeting free.
            if kind in (Game.WHERE_ARE_WE, Game.GO_TO):
                tasks.append(Task(stage, Part(len(tasks), settings.parting_limit_s, pair)))
            temperature = settings.temperature * (1 - index / max(count - 1, 1))
            tasks.append(Task(stage, Play(len(tasks), limit, played, kind, *pair, temperature)))

    for stage in Stage:
        match stage:
            case Stage.EXPLORATION:
                tasks.append(Task(stage, Explore(len(tasks), settings.exploring_limit_s)))
                play(stage, Game.WHERE_ARE_WE, counts.where_are_we, settings.meeting_limit_s)
            case Stage.INITIAL:
                play(stage, Game.GO_TO, counts.initial_go_to, settings.go_to_limit_s)
            case Stage.GENERATIVE:
                play(stage, Game.HOW_FAR, counts.how_far, TALKING_LIMIT_S)
                play(stage, Game.WHAT_DIRECTION, counts.what_direction, TALKING_LIMIT_S)
                play(stage, Game.WHERE_IS_THERE, counts.where_is_there, TALKING_LIMIT_S)
            case Stage.FURTHER_EXPLORATION:
                tasks.append(Task(stage, Explore(len(tasks), settings.exploring_limit_s)))
            case Stage.FINAL:
                play(stage, Game.GO_TO, counts.final_go_to, settings.go_to_limit_s)
        tasks.append(Task(stage, Survey(len(tasks), TALKING_LIMIT_S)))
    return [*tasks, Task(Stage.FINAL, GoHome(len(tasks), settings.go_to_limit_s))]

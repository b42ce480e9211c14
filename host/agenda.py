"""The paper's five stages, as a list of tasks."""

import enum
import itertools
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import msgspec

from lingodroids.errors import UserError
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.rules import load_rules
from lingodroids.messages import AnyOrder, Explore, Game, GoHome, Part, Play, Survey
from lingodroids.settings import Count, NonNegative, Positive, Settings

TALKING_LIMIT_S = 60.0  # which includes coming closer
GENERATIVE_GAMES = Game.HOW_FAR, Game.WHAT_DIRECTION, Game.WHERE_IS_THERE
ANYONE = ""  # in a game for whichever robots hear each other next

Games = Annotated[int, msgspec.Meta(ge=0, le=2000)]


class Stage(enum.StrEnum):
    EXPLORATION = "exploration"
    INITIAL = "initial"
    GENERATIVE = "generative"
    FURTHER_EXPLORATION = "further-exploration"
    FINAL = "final"


class GameCounts(Settings, frozen=True):
    where_are_we: Games = 100  # for two robots; each further one adds a quarter
    initial_go_to: Games = 50
    how_far: Games = 100
    what_direction: Games = 100
    where_is_there: Games = 100
    final_go_to: Games = 50
    lessons: Games = 100  # of each naming game, for each newcomer


class ExperimentSettings(Settings, frozen=True):
    stages: Annotated[tuple[Stage, ...], msgspec.Meta(min_length=1)] = tuple(Stage)
    games: GameCounts = GameCounts()
    more_games: dict[str, Games] = {}  # noqa: RUF012  # from plugins, after where-is-there
    newcomers: Count = 0  # the last robots, which join once the others have their words
    temperature: NonNegative = 0.1  # at the first game of each kind; it cools to 0 by the last
    go_to_limit_s: Positive = 240.0
    exploring_limit_s: Positive = 1200.0
    meeting_limit_s: Positive = 1800.0
    parting_limit_s: Positive = 120.0

    def __post_init__(self) -> None:
        if list(self.stages) != [stage for stage in Stage if stage in self.stages]:
            raise ValueError(f"Expected `stages` once each, in this order: {', '.join(Stage)}")
        if own := set(self.more_games) & set(Game):
            raise ValueError(f"Expected the count of {min(own)} in `games`, not in `more_games`")

    def check_games(self, language: LanguageSettings) -> None:
        if unknown := self.more_games.keys() - load_rules(language).games.keys():
            raise ValueError(f"Expected a plugin in `language.plugins` that adds {min(unknown)!r}")


class Task(NamedTuple):
    stage: Stage
    place: int  # within its stage
    order: AnyOrder  # it gets its number, and a game its id, when it is given
    robots: tuple[str, ...]  # those that it is for, or that a pair is drawn from

    @property
    def is_meeting(self) -> bool:
        return isinstance(self.order, Play) and self.order.kind == Game.WHERE_ARE_WE

    @property
    def awaits_encounter(self) -> bool:
        return isinstance(self.order, Play) and self.order.speaker == ANYONE


_Step = tuple[AnyOrder, tuple[str, ...]]


def agenda(settings: ExperimentSettings, robots: Sequence[str]) -> list[Task]:
    if len(robots) - settings.newcomers < 2:
        raise UserError(
            f"Of {len(robots)} robots, {settings.newcomers} cannot be newcomers: "
            "it takes two to found a language. Add robots, or lower experiment.newcomers."
        )
    planner = _Planner(settings, tuple(robots))
    return [
        Task(stage, place, *step)
        for stage in settings.stages
        for place, step in enumerate(planner.steps(stage))
    ]


def turns(robots: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Speakers and hearers for ever, as in a league: each plays once in a round."""
    seats = [*robots, ANYONE][: len(robots) + len(robots) % 2]
    for way in itertools.cycle((1, -1)):
        for _ in seats[1:]:
            for pair in zip(seats[: len(seats) // 2], reversed(seats), strict=False):
                if ANYONE not in pair:
                    speaker, hearer = pair[::way]
                    yield speaker, hearer
            seats.insert(1, seats.pop())


class _Planner:
    def __init__(self, settings: ExperimentSettings, robots: tuple[str, ...]) -> None:
        self._settings = settings
        self._everyone = robots
        self._founders = robots[: len(robots) - settings.newcomers]

    def steps(self, stage: Stage) -> Iterator[_Step]:
        settings, counts, founders = self._settings, self._settings.games, self._founders
        explore = Explore(0, settings.exploring_limit_s, again=stage is Stage.FURTHER_EXPLORATION)
        match stage:
            case Stage.EXPLORATION:
                yield explore, founders
                count = counts.where_are_we * (len(founders) + 2) // 4
                yield from self._naming(Game.WHERE_ARE_WE, count, itertools.repeat((ANYONE,) * 2))
            case Stage.INITIAL:
                yield from self._go_tos(counts.initial_go_to, founders)
            case Stage.GENERATIVE:
                own = counts.how_far, counts.what_direction, counts.where_is_there
                for kind, count in (
                    *zip(GENERATIVE_GAMES, own, strict=True),
                    *settings.more_games.items(),
                ):
                    yield from self._naming(kind, count, turns(founders))
                for newcomer in self._everyone[len(founders) :]:
                    yield explore, (newcomer,)
                    yield from self._lessons(newcomer)
            case Stage.FURTHER_EXPLORATION:
                yield explore, self._everyone
            case Stage.FINAL:
                yield from self._go_tos(counts.final_go_to, self._everyone)
        yield Survey(0, TALKING_LIMIT_S), self._everyone
        if stage == settings.stages[-1]:
            yield GoHome(0, settings.go_to_limit_s), self._everyone

    def _naming(self, kind: str, count: int, pairs: Iterator[tuple[str, ...]]) -> Iterator[_Step]:
        for index, (speaker, hearer) in zip(range(count), pairs, strict=False):
            temperature = self._settings.temperature * (1 - index / max(count - 1, 1))
            yield Play(0, TALKING_LIMIT_S, 0, kind, speaker, hearer, temperature), self._founders

    def _lessons(self, newcomer: str) -> Iterator[_Step]:
        for kind in (Game.WHERE_ARE_WE, *GENERATIVE_GAMES):
            teachers = itertools.cycle([ANYONE] if kind is Game.WHERE_ARE_WE else self._founders)
            for teacher in itertools.islice(teachers, self._settings.games.lessons):
                lesson = Play(0, TALKING_LIMIT_S, 0, kind, teacher, newcomer, 0.0)
                yield lesson, (*self._founders, newcomer)

    def _go_tos(self, count: int, robots: Sequence[str]) -> Iterator[_Step]:
        for pair in itertools.islice(turns(robots), count):
            yield Part(0, self._settings.parting_limit_s, pair), pair  # so that no meeting is free
            yield Play(0, self._settings.go_to_limit_s, 0, Game.GO_TO, *pair, 0.0), pair

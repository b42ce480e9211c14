"""A run's figures, as summary.json holds them."""

import itertools
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lingodroids.errors import UserError
from lingodroids.games.coherence import coherence
from lingodroids.host.agenda import Stage
from lingodroids.host.estimates import Interval, share_interval
from lingodroids.host.ground import EXPLORED_IN, Ground, Luck
from lingodroids.host.journal import GoToPlayed, Outcome
from lingodroids.host.results import Results
from lingodroids.messages import Game, WordKind

SUMMARY = "summary.json"
VERSION = 1


class Assessment(NamedTuple):
    title: str
    stage: Stage
    imagined: tuple[bool, ...] = (False, True)


class Vocabulary(NamedTuple):
    title: str
    stage: Stage  # the paper measures it at the end of this stage
    kind: WordKind


ASSESSMENTS = {
    "initial": Assessment("Initial go-to", Stage.INITIAL),
    "final": Assessment("Final go-to", Stage.FINAL),
    "final_visited": Assessment("Final go-to, visited places", Stage.FINAL, imagined=(False,)),
    "final_imagined": Assessment("Final go-to, imagined places", Stage.FINAL, imagined=(True,)),
}
VOCABULARIES = {
    "toponyms": Vocabulary("Toponyms", Stage.EXPLORATION, WordKind.TOPONYM),
    "distances": Vocabulary("Distances", Stage.GENERATIVE, WordKind.DISTANCE),
    "directions": Vocabulary("Directions", Stage.GENERATIVE, WordKind.DIRECTION),
    "all_toponyms": Vocabulary("All toponyms", Stage.GENERATIVE, WordKind.TOPONYM),
}


class Tally(msgspec.Struct, frozen=True):
    games: int  # declined ones too, which count as not met
    met: int
    interval: Interval | None  # of the share met
    chance: float | None
    different_words: float | None
    places: int  # the different words that the robots set out for
    outcomes: dict[Outcome, int]


class Agreement(msgspec.Struct, frozen=True):
    """Coherence, as a mean over the pairs of robots."""

    words: float
    production: float | None
    comprehension: float | None
    bits: float | None


class Problem(msgspec.Struct, frozen=True):
    order: int
    robot: str
    problem: str


class Summary(msgspec.Struct, frozen=True):
    version: int
    complete: bool  # its last stage was played to the end
    simulated_s: float
    wall_s: float
    go_to: dict[str, Tally]  # by the keys of ASSESSMENTS
    go_to_played: dict[str, int]  # by robot, without the declined games
    games: dict[str, int]
    problems: list[Problem]
    events: dict[str, int]
    coherence: dict[str, Agreement]  # by the keys of VOCABULARIES
    truth: dict[str, Any] | None


def summarise(
    ground: Ground, simulated_s: float, wall_s: float, truth: dict[str, Any] | None
) -> Summary:
    results = ground.results
    luck = {stage: ground.luck(stage) for stage in EXPLORED_IN}
    begun = [game.order for game in results.go_tos if game.outcome is not Outcome.DECLINED]
    return Summary(
        version=VERSION,
        complete=results.is_complete,
        simulated_s=simulated_s,
        wall_s=wall_s,
        go_to={
            key: tally(
                [g for g in results.go_tos if g.stage is stage and g.imagined in imagined],
                luck[stage],
            )
            for key, (_, stage, imagined) in ASSESSMENTS.items()
        },
        go_to_played={
            robot: sum(robot in (order.speaker, order.hearer) for order in begun)
            for robot in results.robots
        },
        games={str(kind): 0 for kind in Game if kind != Game.GO_TO}
        | Counter(str(game.order.kind) for game in results.games),
        problems=[
            Problem(finished.order, robot, problem)
            for finished in results.troubled_orders
            for robot, problem in finished.problems.items()
        ],
        events=dict(results.events),
        coherence={
            key: agreement(results, stage, kind) for key, (_, stage, kind) in VOCABULARIES.items()
        },
        truth=truth,
    )


def read_summary(folder: Path) -> Summary:
    try:
        return msgspec.json.decode((folder / SUMMARY).read_bytes(), type=Summary)
    except (OSError, msgspec.DecodeError) as error:
        raise UserError(f"Cannot read {folder / SUMMARY} ({error}). Move that run away.") from error


def tally(games: Sequence[GoToPlayed], luck: Luck | None = None) -> Tally:
    outcomes, met = Counter(game.outcome for game in games), sum(g.outcome.met for g in games)
    return Tally(
        len(games),
        met,
        share_interval(met, len(games)),
        *(luck or Luck()),
        places=len({game.speaker.word for game in games if game.outcome is not Outcome.DECLINED}),
        outcomes={outcome: outcomes[outcome] for outcome in Outcome},
    )


def agreement(results: Results, stage: Stage, kind: WordKind) -> Agreement:
    """A pair with no word in common scores 0, but has no comprehension gap to count."""
    lexicons = [results.lexicon(robot, stage, kind) for robot in results.members(stage)]
    pairs = [coherence(a, b) for a, b in itertools.combinations(lexicons, 2)]
    if not (gaps := [pair.comprehension for pair in pairs if pair.comprehension is not None]):
        return Agreement(0, None, None, None)
    return Agreement(
        words=statistics.mean(pair.words for pair in pairs),
        production=statistics.fmean(pair.production or 0 for pair in pairs),
        comprehension=statistics.fmean(gaps),
        bits=statistics.fmean(pair.bits or 0 for pair in pairs),
    )

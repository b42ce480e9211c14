"""A run's figures, as summary.json holds them and as they stand beside the paper's."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from lingodroids.games.coherence import Coherence, coherence
from lingodroids.host import paper
from lingodroids.host.agenda import Stage
from lingodroids.host.journal import GoToPlayed, Outcome
from lingodroids.host.results import Results
from lingodroids.messages import Game, WordKind

VERSION = 1
NO_FIGURE = "-"


class Assessment(NamedTuple):
    title: str
    stage: Stage
    imagined: tuple[bool, ...] = (False, True)


class Vocabulary(NamedTuple):
    title: str
    stage: Stage  # the paper measures it at the end of this stage
    kind: WordKind
    gap_format: str = "{:.2f} m"


ASSESSMENTS = {
    "initial": Assessment("Initial go-to", Stage.INITIAL),
    "final": Assessment("Final go-to", Stage.FINAL),
    "final_visited": Assessment("Final go-to, visited places", Stage.FINAL, imagined=(False,)),
    "final_imagined": Assessment("Final go-to, imagined places", Stage.FINAL, imagined=(True,)),
}
VOCABULARIES = {
    "toponyms": Vocabulary("Toponyms", Stage.EXPLORATION, WordKind.TOPONYM),
    "distances": Vocabulary("Distances", Stage.GENERATIVE, WordKind.DISTANCE),
    "directions": Vocabulary("Directions", Stage.GENERATIVE, WordKind.DIRECTION, "{:.1f}°"),
    "all_toponyms": Vocabulary("All toponyms", Stage.GENERATIVE, WordKind.TOPONYM),
}


class Tally(msgspec.Struct, frozen=True):
    games: int  # declined ones too, which count as not met
    met: int
    places: int  # the different words that the robots set out for
    outcomes: dict[Outcome, int]


class Problem(msgspec.Struct, frozen=True):
    order: int
    robot: str
    problem: str


class Summary(msgspec.Struct, frozen=True):
    version: int
    complete: bool  # all five stages were played to their end
    simulated_s: float
    wall_s: float
    go_to: dict[str, Tally]  # by the keys of ASSESSMENTS
    games: dict[Game, int]
    problems: list[Problem]
    coherence: dict[str, Coherence]  # of the first two robots, by the keys of VOCABULARIES
    truth: dict[str, Any] | None


def summarise(
    results: Results, simulated_s: float, wall_s: float, truth: dict[str, Any] | None
) -> Summary:
    played = Counter(game.order.kind for game in results.games)
    return Summary(
        version=VERSION,
        complete=results.is_surveyed(Stage.FINAL),
        simulated_s=simulated_s,
        wall_s=wall_s,
        go_to={
            key: tally([g for g in results.go_tos if g.stage is stage and g.imagined in imagined])
            for key, (_, stage, imagined) in ASSESSMENTS.items()
        },
        games={kind: played[kind] for kind in Game if kind is not Game.GO_TO},
        problems=[
            Problem(finished.order, robot, problem)
            for finished in results.troubled_orders
            for robot, problem in finished.problems.items()
        ],
        coherence={
            key: coherence(*(results.lexicon(robot, stage, kind) for robot in results.robots[:2]))
            for key, (_, stage, kind, _) in VOCABULARIES.items()
        },
        truth=truth,
    )


def tally(games: Sequence[GoToPlayed]) -> Tally:
    outcomes = Counter(game.outcome for game in games)
    return Tally(
        games=len(games),
        met=sum(game.outcome.met for game in games),
        places=len({game.speaker.word for game in games if game.outcome is not Outcome.DECLINED}),
        outcomes={outcome: outcomes[outcome] for outcome in Outcome},
    )


def comparison(summary: Summary) -> list[tuple[str, str, str]]:
    """Rows of text: the measure, this run's figure and the paper's."""
    rows = []
    for key in ("initial", "final_visited", "final_imagined"):
        ours, theirs = summary.go_to[key], paper.GO_TO.get(key, {})
        published = _share(theirs.get(paper.MET, 0), sum(theirs.values()))
        rows.append((f"{ASSESSMENTS[key].title}: met", _share(ours.met, ours.games), published))
    for key, vocabulary in VOCABULARIES.items():
        forms = {
            "words": ("words", "{}"),
            "production": ("production coherence", "{:.1%}"),
            "comprehension": ("comprehension coherence", vocabulary.gap_format),
            "bits": ("mutual information", "{:z.2f} bits"),
        }
        for field, (measure, form) in forms.items():
            here = _figure(form, getattr(summary.coherence[key], field))
            there = _figure(form, getattr(paper.COHERENCE[key], field))
            rows.append((f"{vocabulary.title}: {measure}", here, there))
    return rows


def _share(met: int, games: int) -> str:
    return f"{met} of {games} ({met / games:.0%})" if games else NO_FIGURE


def _figure(form: str, value: float | None) -> str:
    return NO_FIGURE if value is None else form.format(value)

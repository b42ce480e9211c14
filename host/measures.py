"""The figures by which runs are compared: with the paper, with each other, and in studies."""

import math
import statistics
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from lingodroids.host import paper
from lingodroids.host.estimates import Estimate, Interval, mean_of, share_interval
from lingodroids.host.journal import Outcome
from lingodroids.host.summary import ASSESSMENTS, VOCABULARIES, Summary, Tally

NO_FIGURE = "-"


class Unit(NamedTuple):
    suffix: str
    decimals: int
    scale: float = 1
    bounds: Interval = (0, math.inf)

    def number(self, value: float, sign: str = "") -> str:
        text = f"{value * self.scale:{sign}z.{self.decimals}f}"
        return text if self.suffix else text.removesuffix(".0")

    def show(self, value: float | None, sign: str = "") -> str:
        return NO_FIGURE if value is None else self.number(value, sign) + self.suffix

    def span(self, interval: Interval, sign: str = "") -> str:
        return " to ".join(self.number(end, sign) for end in interval)


SHARE, COUNT = Unit("%", 1, 100, (0, 1)), Unit("", 1)
METRES, DEGREES, BITS = Unit(" m", 3), Unit("°", 1), Unit(" bits", 2)


class Rate(NamedTuple):
    hits: int
    trials: int


Reading = Rate | float | None


class Measure(NamedTuple):
    group: str
    title: str
    unit: Unit
    read: Callable[[Summary], Reading]
    published: Reading = None

    @property
    def name(self) -> str:
        return f"{self.group}: {self.title}"

    @property
    def paper(self) -> float | None:
        estimate = _estimate(self.published)
        return estimate.mean if estimate else None

    def of(self, summary: Summary) -> Estimate | None:
        return _estimate(self.read(summary))

    def over(self, summaries: Iterable[Summary]) -> Estimate | None:
        """The mean over the runs that have this figure.

        Runs that all score 100% show no spread, so a rate's interval also covers that of its
        games pooled.
        """
        readings = [self.read(summary) for summary in summaries]
        mean = mean_of([each.mean for each in map(_estimate, readings) if each], self.unit.bounds)
        pooled = share_interval(*_pooled(each for each in readings if isinstance(each, Rate)))
        if not (mean and mean.interval and pooled):
            return mean
        ends = (*mean.interval, *pooled)
        return mean._replace(interval=(min(ends), max(ends)))


def _estimate(reading: Reading) -> Estimate | None:
    if isinstance(reading, Rate):
        hits, trials = reading
        return Estimate(hits / trials, share_interval(hits, trials)) if trials else None
    return None if reading is None else Estimate(reading)


def _pooled(rates: Iterable[Rate]) -> Rate:
    return Rate(*map(sum, zip(Rate(0, 0), *rates, strict=True)))


def _met(tallies: list[Tally]) -> Rate:
    return _pooled(Rate(each.met, each.games) for each in tallies)


def _both_stages(summary: Summary) -> list[Tally]:
    return [summary.go_to["initial"], summary.go_to["final"]]


def _declined(tallies: list[Tally]) -> Rate:
    return _pooled(Rate(each.outcomes[Outcome.DECLINED], each.games) for each in tallies)


def _meetings(key: str) -> dict[str, Measure]:
    """The paper's failures were mostly blocked corridors, so arriving is also left out."""

    def arrived(summary: Summary) -> Rate:
        tally = summary.go_to[key]
        return Rate(tally.met, tally.met + tally.outcomes[Outcome.BOTH_FOUND_NOT_MET])

    counts, measure = paper.GO_TO.get(key, {}), partial(Measure, ASSESSMENTS[key].title)
    met, games = counts.get(paper.MET, 0), sum(counts.values())
    there = Rate(met, met + counts.get(Outcome.BOTH_FOUND_NOT_MET, 0))
    return {
        f"{key}_met": measure("met", SHARE, lambda s: _met([s.go_to[key]]), Rate(met, games)),
        f"{key}_met_on_arrival": measure("met if both arrived", SHARE, arrived, there),
        f"{key}_games": measure("games", COUNT, lambda s: s.go_to[key].games, games or None),
    }


def _luck(key: str) -> dict[str, Measure]:
    measure = partial(Measure, ASSESSMENTS[key].title)
    return {
        f"{key}_chance": measure(
            "chance level", SHARE, lambda s: s.go_to[key].chance, paper.CHANCE.get(key)
        ),
        f"{key}_different_words": measure(
            "different words", SHARE, lambda s: s.go_to[key].different_words
        ),
    }


def _language(key: str, field: str, title: str, unit: Unit) -> Measure:
    def read(summary: Summary) -> Reading:
        value: float | None = getattr(summary.coherence[key], field)
        return value

    return Measure(VOCABULARIES[key].title, title, unit, read, getattr(paper.COHERENCE[key], field))


def _true(key: str, title: str, unit: Unit) -> dict[str, Measure]:
    def read(summary: Summary) -> Reading:
        value: float | dict[str, float] | None = (summary.truth or {}).get(key)
        if isinstance(value, dict):  # by robot
            return statistics.fmean(value.values()) if value else None
        return value

    return {key: Measure("Ground truth", title, unit, read)}


_all_games = partial(Measure, "All go-to games")

MEASURES = {
    **_meetings("initial"),
    **_luck("initial"),
    "final_met": Measure("Final go-to", "met", SHARE, lambda s: _met([s.go_to["final"]])),
    "final_declined": Measure(
        "Final go-to", "declined", SHARE, lambda s: _declined([s.go_to["final"]])
    ),
    **_luck("final"),
    **_meetings("final_visited"),
    **_meetings("final_imagined"),
    "met": _all_games("met", SHARE, lambda s: _met(_both_stages(s))),
    "declined": _all_games("declined", SHARE, lambda s: _declined(_both_stages(s))),
    "fewest_games": _all_games("fewest for a robot", COUNT, lambda s: min(s.go_to_played.values())),
    **{
        f"{key}_{field}": _language(key, field, title, unit)
        for key in VOCABULARIES
        for field, title, unit in (
            ("words", "words", COUNT),
            ("production", "production", SHARE),
            ("comprehension", "comprehension", DEGREES if key == "directions" else METRES),
            ("bits", "mutual information", BITS),
        )
    },
    **_true("closed_rooms_reached", "closed rooms reached", COUNT),
    **_true("collisions", "collisions", COUNT),
    **_true("meetings_through_walls", "meetings through a wall", COUNT),
    **_true("map_error_m", "map error", METRES),
}
# One run's own table leaves out what its other rows, or its report, show already.
BRIEF = [
    *("initial_met", "initial_chance", "initial_different_words"),
    *("final_visited_met", "final_imagined_met", "final_chance", "final_different_words"),
    *(key for key in MEASURES if key.startswith(tuple(VOCABULARIES))),
]


def estimates_of(summary: Summary) -> dict[str, Estimate]:
    return {key: found for key, measure in MEASURES.items() if (found := measure.of(summary))}


def comparison(summary: Summary) -> list[tuple[str, str, str]]:
    """Rows of text: the measure, this run's figure and the paper's."""
    return [
        (each.name, show(each.read(summary), each.unit), show(each.published, each.unit, False))
        for each in (MEASURES[key] for key in BRIEF)
    ]


def show(reading: Reading, unit: Unit = SHARE, with_interval: bool = True) -> str:
    if not isinstance(reading, Rate):
        return unit.show(reading)
    if not (interval := share_interval(*reading)):
        return NO_FIGURE
    hits, trials = reading
    span = f"; {interval[0] * 100:.0f}-{interval[1]:.0%}" if with_interval else ""
    return f"{hits} of {trials} ({hits / trials:.0%}{span})"

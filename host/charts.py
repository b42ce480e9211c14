"""Charts of outcomes and of estimates, for one run or for many."""

import math
import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from lingodroids.host.estimates import Estimate
from lingodroids.host.figures import FAINT, INK, LABEL_POINTS, TRACK
from lingodroids.host.journal import Outcome
from lingodroids.host.measures import SHARE, Rate, Unit, show
from lingodroids.host.summary import Tally

PAGE_INCHES = 7.1  # both columns of a conference paper
PANELS_ACROSS = 3
ACCENT = "#b23a3a"
OUTCOME_COLOURS = dict(
    zip(Outcome, ("#17706e", "#8fd0c8", "#f3d27a", "#ee9b5a", ACCENT, "#ccd2d9"), strict=True)
)


class Panel(NamedTuple):
    title: str
    unit: Unit
    estimates: list[Estimate | None]  # one for each row
    reference: float | None  # drawn as a line


def outcome_figure(tallies: Mapping[str, Tally], chance: float | None) -> Figure:
    """Figures 4 and 7. `chance` serves for a tally that has no level of its own."""
    figure = Figure((PAGE_INCHES, 1.2 + 0.42 * len(tallies)), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 100), xlabel="share of games (%)")
    for row, tally in enumerate(tallies.values()):
        left = 0.0
        for outcome, count in tally.outcomes.items():
            width = 100 * count / tally.games
            axes.barh(row, width, 0.7, left, color=OUTCOME_COLOURS[outcome], ec="white", lw=0.5)
            left += width
        if (level := chance if tally.chance is None else tally.chance) is not None:
            axes.vlines(100 * level, row - 0.42, row + 0.42, colors=INK, lw=1.4)
        met = show(Rate(tally.met, tally.games))
        axes.text(102, row, f"met {met}", va="center", size=LABEL_POINTS - 1, c=INK)
    _name_rows(axes, list(tallies))
    keys = [Patch(color=c, label=o.replace("_", " ")) for o, c in OUTCOME_COLOURS.items()]
    line = axes.plot([], [], "|", ms=10, mew=1.4, c=INK, label="chance of meeting")
    figure.legend(
        handles=[*keys, *line],
        loc="outside lower center",
        ncols=4,
        frameon=False,
        fontsize=LABEL_POINTS - 1,
    )
    return figure


def estimate_figure(rows: list[str], panels: list[Panel]) -> Figure:
    """Each estimate with its interval, over the values of its runs."""
    names = [textwrap.fill(row, 24) for row in rows]
    lines = max(name.count("\n") + 1 for name in names)
    down = math.ceil(len(panels) / PANELS_ACROSS)
    height = down * (0.75 + (0.08 + 0.14 * lines) * len(rows))
    figure = Figure((PAGE_INCHES, height), layout="constrained")
    for index, (title, unit, estimates, reference) in enumerate(panels):
        axes = figure.add_subplot(down, PANELS_ACROSS, index + 1)
        axes.set_title(title, size=LABEL_POINTS - 1, c=INK, loc="left")
        for row, estimate in enumerate(estimates):
            if estimate:
                _draw_estimate(axes, row, estimate, unit.scale)
        if reference is not None:
            axes.axvline(reference * unit.scale, c=ACCENT, lw=1, ls="--", zorder=0)
        if unit is SHARE:
            axes.set_xlim(right=min(axes.get_xlim()[1], max(102, axes.dataLim.x1)))
        axes.locator_params("x", nbins=4)
        _name_rows(axes, names)
        axes.tick_params(labelleft=index % PANELS_ACROSS == 0)
    return figure


def _draw_estimate(axes: Axes, row: int, estimate: Estimate, scale: float) -> None:
    runs = [value * scale for value in estimate.values]
    axes.plot(runs, [row + 0.25] * len(runs), "|", ms=4, c=FAINT)
    if estimate.interval:
        axes.plot([end * scale for end in estimate.interval], (row, row), c=TRACK, lw=1.6)
    axes.plot(estimate.mean * scale, row, "o", ms=4.5, c=TRACK)


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(labelsize=LABEL_POINTS - 1, color=FAINT)
    axes.xaxis.label.set_fontsize(LABEL_POINTS - 1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color(FAINT)

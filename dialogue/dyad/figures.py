"""The paper's Figures 2 to 6, for one run or a study. Bands and bars are 95% intervals."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter
from numpy.typing import NDArray
from scipy.ndimage import median_filter, uniform_filter1d
from scipy.special import stdtrit

from lingodroids.dialogue.dyad.messages import EpisodePlayed
from lingodroids.dialogue.dyad.needs import OPTIMUM
from lingodroids.dialogue.dyad.results import Run

Runs = Mapping[str, Sequence[Run]]  # by condition
Numbers = NDArray[np.float64]

INK = "#1d2733"
STYLES = {
    "none": ("no communication", "#8a94a0"),
    "one-sided": ("one-sided, f = 1", "#56b4e9"),
    "dialogue": ("dialogue, f = 1", "#0060a0"),
    "one-sided-half": ("one-sided, f = 0.5", "#e69f00"),
    "dialogue-half": ("dialogue, f = 0.5", "#c04000"),
}
WINDOWS = 40  # to a curve: the paper smooths 4,000 epochs over 100
CURVE_POINTS = 400


def draw_all(runs: Runs, folder: Path) -> None:
    shown = "dialogue" if "dialogue" in runs else next(iter(runs))
    figures = {
        "2-episode": episode_figure(runs[shown][0].behaviour.example, _style(shown)[0]),
        "3-learning": learning_figure(runs),
        "4-relations": relation_figure(runs),
        "5-actions": action_figure(runs),
        "6-action-pairs": action_pair_figure(runs),
    }
    folder.mkdir(exist_ok=True)
    for name, figure in figures.items():
        figure.savefig(folder / f"{name}.png", dpi=130)


def episode_figure(episode: EpisodePlayed, condition: str) -> Figure:
    figure = Figure((8, 4.8), layout="constrained")
    axes, talk = figure.subplots(2, sharex=True, height_ratios=(5, 1))
    levels = np.array(episode.levels).T
    colours = colormaps["viridis"](np.linspace(0.9, 0, len(levels)))
    for need, (line, colour) in enumerate(zip(levels, colours, strict=True), 1):
        axes.plot(-line, ".-", color=colour, label=f"$P_{{{need}}}$")
    axes.axhline(-OPTIMUM, color=INK, ls="--", lw=1, label="optimum")
    _negative_log(axes)
    axes.set(ylabel="level", title=f"The child's needs in one episode: {condition}")
    figure.legend(loc="outside right upper", frameon=False)
    for row, tokens in enumerate(episode.turns.values()):
        for now, token in enumerate(tokens):
            talk.text(now, row, "·" if token is None else token, ha="center", va="center")
    talk.set(ylim=(2.6, -0.6), yticks=range(3), yticklabels=list(episode.turns), xlabel="round")
    talk.xaxis.set_major_locator(MaxNLocator(integer=True, steps=(1, 2, 5, 10)))
    return figure


def learning_figure(runs: Runs) -> Figure:
    figure = Figure((10, 4.4), layout="constrained")
    panels = figure.subplots(1, 2)
    summaries = [run.summary for each in runs.values() for run in each]
    blind = -np.mean([summary.blind_return for summary in summaries])
    informed = -np.mean([summary.informed_return for summary in summaries])
    epochs = summaries[0].epochs
    window, shown = max(epochs // WINDOWS, 1), np.arange(0, epochs, -(-epochs // CURVE_POINTS))
    finals = [blind]
    for axes, smooth in zip(panels, (uniform_filter1d, median_filter), strict=True):
        for condition, each in runs.items():
            curves = [np.log(smooth(-run.curve, window))[shown] for run in each]
            mean, half = _mean_and_margin(curves)
            label, colour = _style(condition)
            axes.plot(shown + 1, np.exp(mean), color=colour, label=label)
            band = np.exp([mean - half, mean + half])
            axes.fill_between(shown + 1, *band, color=colour, alpha=0.2, lw=0)
            finals += [np.exp(mean[-1])] * (smooth is median_filter)
        axes.axhline(blind, color=INK, ls="--", lw=1, label=f"blind rotation, -{blind:.0f}")
        axes.axhline(informed, color=INK, ls=":", lw=1.3, label=f"informed, -{informed:.0f}")
        _negative_log(axes)
        axes.set(xlabel="epoch")
    panels[0].set(ylabel="total return", title=f"Running mean of {window} epochs, as in the paper")
    worst = max(-run.curve.min() for each in runs.values() for run in each)
    panels[0].set(ylim=(max(worst, 2 * blind), 0.5 * informed))  # a few seeds give wild bands
    panels[1].set(ylim=(3 * max(finals), 0.85 * informed), title="Running median, closer up")
    if max(finals) < 10 * informed:
        panels[1].yaxis.set_minor_formatter(panels[1].yaxis.get_major_formatter())
    _legend(figure, panels[0], columns=4)
    return figure


def relation_figure(runs: Runs) -> Figure:
    figure = Figure((9, 4.2), layout="constrained")
    axes = figure.subplots()
    strengths = {
        name: [list(run.summary.relations.values()) for run in each] for name, each in runs.items()
    }
    _bars(axes, strengths)
    names = [name.replace("|", " | ") for name in next(iter(runs.values()))[0].summary.relations]
    axes.set(xticks=range(len(names)), xticklabels=names, ylim=(0, 1), ylabel="relation strength")
    axes.set_title("0 is independence, 1 total dependence. A constant variable has no bar.")
    _legend(figure, axes, columns=5)
    return figure


def action_figure(runs: Runs) -> Figure:
    """A row for each speaking frequency."""
    rows = [
        {name: each for name, each in runs.items() if name.endswith("half") == is_half}
        for is_half in (False, True)
    ]
    rows = [row for row in rows if row]
    figure = Figure((9, 0.8 + 2.7 * len(rows)), layout="constrained")
    panels = figure.subplots(len(rows), 2, sharex=True, sharey=True, squeeze=False)
    for row, (even, odd) in zip(rows, panels, strict=True):
        _bars(even, {name: [run.behaviour.even_actions for run in row[name]] for name in row})
        _bars(odd, {name: [run.behaviour.odd_actions for run in row[name]] for name in row})
        even.set(title="Even rounds", ylabel="share of actions")
        odd.set(title="Odd rounds")
    for axes in panels[-1]:
        axes.set(xlabel="action: 0 is neutral, the last meets the fastest need", ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _legend(figure, *panels[:, 0], columns=5)
    return figure


def action_pair_figure(runs: Runs) -> Figure:
    figure = Figure((9, 4.2), layout="constrained")
    axes = figure.subplots()
    for condition, each in runs.items():
        mean, half = _mean_and_margin([run.behaviour.action_given_last for run in each])
        rounds, (label, colour) = np.arange(1, len(mean) + 1), _style(condition)
        if np.isfinite(mean).any():
            axes.errorbar(rounds, mean, half, fmt=".-", color=colour, elinewidth=0.7, label=label)
    for odd in rounds[::2]:
        axes.axvspan(odd - 0.5, odd + 0.5, color=INK, alpha=0.06, lw=0)
    axes.set(xlabel="round", ylabel="action | previous action", xticks=rounds[1::2], ylim=(0, 1))
    axes.set_title("Odd rounds are shaded. In those, the child is silent at f = 0.5.")
    _legend(figure, axes, columns=5)
    return figure


def _mean_and_margin(rows: Sequence[Any]) -> tuple[Numbers, Numbers]:
    """Over runs, leaving out what is undefined. Too few give NaN, which is not drawn."""
    values = np.array(rows, float)
    count = np.isfinite(values).sum(axis=0)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        error = np.nanstd(values, axis=0, ddof=1) / np.sqrt(count)
        return np.nanmean(values, axis=0), stdtrit(count - 1, 0.975) * error


def _bars(axes: Axes, groups: Mapping[str, Sequence[Any]]) -> None:
    width = 0.8 / len(groups)
    for index, (condition, rows) in enumerate(groups.items()):
        mean, half = _mean_and_margin(rows)
        places = np.arange(len(mean)) - 0.4 + (index + 0.5) * width
        label, colour = _style(condition)
        axes.bar(places, mean, width, yerr=half, color=colour, label=label, error_kw={"lw": 0.8})


def _negative_log(axes: Axes) -> None:
    """The axis is given magnitudes, and shows them as the negative numbers that they are."""
    axes.set_yscale("log")
    axes.invert_yaxis()
    axes.yaxis.set_major_formatter(FuncFormatter(lambda size, _: f"-{size:g}".replace("+0", "")))
    axes.yaxis.set_minor_formatter(NullFormatter())


def _legend(figure: Figure, *panels: Axes, columns: int) -> None:
    if handles := [each for axes in panels for each in axes.get_legend_handles_labels()[0]]:
        figure.legend(handles=handles, loc="outside lower center", ncols=columns, frameon=False)


def _style(condition: str) -> tuple[str, str]:
    return STYLES.get(condition, (condition, STYLES["dialogue"][1]))

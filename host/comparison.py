"""The report that sets several runs, or a study's conditions, beside each other and the paper."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lingodroids.host.estimates import Estimate
from lingodroids.host.measures import MEASURES, Measure
from lingodroids.host.pages import data_url, save_for_print, write_page

PLOTTED = (
    *("initial_met", "final_visited_met", "final_imagined_met"),
    *(
        f"{vocabulary}_{field}"
        for vocabulary in ("toponyms", "distances", "directions", "all_toponyms")
        for field in ("production", "comprehension", "bits")
    ),
)


class Entrant(NamedTuple):
    """A run or a condition, or the difference between two. Its estimates are by measure."""

    name: str
    remark: str
    estimates: Mapping[str, Estimate]


def write_comparison(
    folder: Path,
    caption: str,
    entrants: Sequence[Entrant],
    differences: Sequence[Entrant] = (),
    warnings: Sequence[str] = (),
    over_seeds: bool = False,
) -> None:
    """Writes report.html, and its figures for print under figures/."""
    write_page(
        folder / "report.html",
        "comparison.html",
        caption=caption,
        warnings=warnings,
        over_seeds=over_seeds,
        entrants=entrants,
        differences=differences,
        groups=_groups,
        means_picture=_picture(folder, entrants, are_differences=False),
        differences_picture=_picture(folder, differences, are_differences=True),
    )


def measured(entrants: Sequence[Entrant]) -> dict[str, Measure]:
    return {
        key: each for key, each in MEASURES.items() if any(key in e.estimates for e in entrants)
    }


def _groups(entrants: Sequence[Entrant]) -> dict[str, dict[str, Measure]]:
    runs = itertools.groupby(measured(entrants).items(), lambda item: item[1].group)
    return {group: dict(items) for group, items in runs}


def _picture(folder: Path, entrants: Sequence[Entrant], are_differences: bool) -> str:
    from lingodroids.host.charts import Panel, estimate_figure  # matplotlib is slow to import

    panels = [
        Panel(
            f"{each.group.removeprefix('Final go-to, ').capitalize()}\n"
            f"{each.title} ({each.unit.suffix.strip()})",
            each.unit,
            [entrant.estimates.get(key) for entrant in entrants],
            0 if are_differences else each.paper,
        )
        for key, each in measured(entrants).items()
        if key in PLOTTED
    ]
    if not panels:
        return ""
    figure = estimate_figure([entrant.name for entrant in entrants], panels)
    save_for_print(figure, folder / "figures", "differences" if are_differences else "measures")
    return data_url(figure)

"""An experiment in the terminal: its stages as they begin, and its figures at the end."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table

from lingodroids.host.agenda import Stage
from lingodroids.host.director import Director
from lingodroids.host.measures import comparison
from lingodroids.host.summary import Summary
from lingodroids.tools.progress import progress_bar, stop_request

TITLES = {
    Stage.EXPLORATION: "Exploring and naming places",
    Stage.INITIAL: "Meeting at named places",
    Stage.GENERATIVE: "Distances, directions and imagined places",
    Stage.FURTHER_EXPLORATION: "Exploring with the doors open",
    Stage.FINAL: "Meeting at named and imagined places",
}


@contextmanager
def watching() -> Iterator[Callable[[Director], bool]]:
    """Gives a function that shows the director's progress, and says whether to carry on."""
    progress = progress_bar()
    bar = progress.add_task("")
    shown, stages = (0, 0), list[Stage]()

    def carry_on(director: Director) -> bool:
        nonlocal shown
        if director.progress != shown:
            shown = done, total = director.progress
            progress.update(bar, completed=done, total=total)
            if (stage := director.stage) and stage not in stages:
                stages.append(stage)
                number = list(Stage).index(stage) + 1
                progress.console.print(f"Stage {number} of {len(Stage)}: {TITLES[stage]}")
        return not stop.is_set()

    with progress, stop_request() as stop:
        yield carry_on


def show_figures(summary: Summary, folder: Path) -> None:
    ours = "This run (simulated)" if summary.truth else "This run"
    figures = (Column(title, justify="right") for title in (ours, "Paper"))
    table = Table("Measure", *figures, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in comparison(summary):
        table.add_row(*row)
    Console().print(table)
    print(f"Report: {folder / 'report.html'}")


def show_summary(summary: Summary, folder: Path) -> None:
    show_figures(summary, folder)
    if not summary.complete:
        sys.exit("Stopped early. The folder holds the games played so far.")

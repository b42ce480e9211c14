"""A long job's progress on standard error, its end, and the operator's request to stop it."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn
from rich.table import Column, Table

from lingodroids import disk
from lingodroids.host.agenda import Stage
from lingodroids.host.director import Director
from lingodroids.host.measures import comparison
from lingodroids.host.summary import Summary

TITLES = {
    Stage.EXPLORATION: "Exploring and naming places",
    Stage.INITIAL: "Meeting at named places",
    Stage.GENERATIVE: "Distances, directions and imagined places",
    Stage.FURTHER_EXPLORATION: "Exploring with the doors open",
    Stage.FINAL: "Meeting at named and imagined places",
}


def progress_bar() -> Progress:
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    console = Console(stderr=True)
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def stop_request() -> Iterator[threading.Event]:
    """An event that Ctrl-C, SIGTERM and a closed terminal set, in place of ending the process."""
    stop = threading.Event()

    def note(*_: object) -> None:
        stop.set()
        disk.impatient.set()

    with ExitStack() as handlers:
        handlers.callback(disk.impatient.clear)
        for request in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if request is signal.SIGHUP and signal.getsignal(request) is signal.SIG_IGN:
                continue  # under nohup
            handlers.callback(signal.signal, request, signal.signal(request, note))
        yield stop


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

"""`lingodroids bench`."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import msgspec
from rich import box
from rich.console import Console
from rich.table import Column, Table

from lingodroids.errors import UserError
from lingodroids.host.summary import SUMMARY
from lingodroids.tools.bench.cost import Cost
from lingodroids.tools.bench.features import EXPERIMENT, FEATURES, OUT, Feature
from lingodroids.tools.study.terminal import UNFOLDED

TITLES = "Input", "Wall s", "CPU s", "Peak MB", "CPU grows", "Memory grows", "Simulated s a CPU s"


class Trial(NamedTuple):
    size: int
    cost: Cost
    simulated_s: float | None


def bench(names: list[str] | None = None, /) -> None:
    """Time the commands on a small input and on one ten times as large, and print a table.

    Parameters
    ----------
    names
        Features, or their beginnings, such as map or sim-floor. The default is all but
        experiment, which is sim --quick and then the whole of sim.
    """
    table = Table("Feature", *(Column(each, justify="right") for each in TITLES), box=box.MARKDOWN)
    chosen, problems = _choose(names), []
    with tempfile.TemporaryDirectory() as folder:
        for number, (name, feature) in enumerate(chosen.items(), 1):
            print(f"{number} of {len(chosen)}: {name}", file=sys.stderr)
            try:
                sizes = feature.sizes
                _try(Path(folder), feature, sizes[0])  # which fills the caches
                trials = [_try(Path(folder), feature, size) for size in sizes]
                table.add_row(name, *_cells(feature, trials))
            except UserError as error:
                problems.append(f"{name} was not timed. {error}")
            except KeyboardInterrupt:
                problems.append("Stopped early.")
                break
    if table.rows:
        Console(width=UNFOLDED).print(table)
    if problems:
        sys.exit("\n".join(problems))


def _choose(names: list[str] | None) -> dict[str, Feature]:
    if not names:
        return {name: each for name, each in FEATURES.items() if each is not EXPERIMENT}
    for wanted in names:
        if not any(name.startswith(wanted) for name in FEATURES):
            raise UserError(f"No feature is called {wanted}. Choose from: {', '.join(FEATURES)}.")
    return {name: each for name, each in FEATURES.items() if name.startswith(tuple(names))}


def _try(folder: Path, feature: Feature, size: int) -> Trial:
    shutil.rmtree(folder / OUT, ignore_errors=True)
    words = feature.prepare(folder, size)
    cost, file = feature.time(folder, words), folder / OUT / SUMMARY
    is_its_own = file.exists() and "--from" not in words  # or else it counts an earlier run's time
    summary = msgspec.json.decode(file.read_bytes()) if is_its_own else {}
    return Trial(size, cost, summary.get("simulated_s"))


def _cells(feature: Feature, trials: list[Trial]) -> list[str]:
    sizes, costs, _ = zip(*trials, strict=True)
    first, *larger = costs
    rates = [each.simulated_s / each.cost.cpu_s for each in trials if each.simulated_s]
    return [
        f"{' → '.join(f'{size:,}' for size in sizes)} {feature.unit}" if larger else "",
        " → ".join(f"{cost.wall_s:.2f}" for cost in costs),
        " → ".join(f"{cost.cpu_s:.2f}" for cost in costs),
        " → ".join(f"{cost.peak_mb:,.0f}" for cost in costs),
        "".join(f"{cost.cpu_s / first.cpu_s:.1f}" for cost in larger),
        "".join(f"{cost.peak_mb / first.peak_mb:.1f}" for cost in larger),
        " → ".join(f"{rate:.0f}" for rate in rates),
    ]

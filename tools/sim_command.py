"""`lingodroids sim`."""

import sys
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from lingodroids.host.run_folder import create_run_folder
from lingodroids.host.summary import Summary, comparison
from lingodroids.sim import recipes
from lingodroids.sim.settings import Recipe
from lingodroids.sim.simulation import Simulation
from lingodroids.tools.progress import watching


def sim(
    *,
    world: str | None = None,
    recipe: Recipe | None = None,
    seed: int | None = None,
    no_laser: bool = False,
    quick: bool = False,
    record: bool = False,
    settings: Path | None = None,
    out: Path | None = None,
) -> None:
    """Run the five-stage experiment in the simulator, and write its run folder.

    Parameters
    ----------
    world
        A .toml or ARIA .map file, or the built-in office, which is the default.
    recipe
        The language rules: improved, which is the default, or the paper's.
    seed
        The same settings and seed give the same run. The default is 1.
    no_laser
        Avoid obstacles by sonar alone.
    quick
        Play a tenth of the games.
    record
        Also log each camera frame, with its odometry and scan, for `lingodroids map`.
    settings
        A TOML file, such as an earlier run's settings.toml. Other options override it.
    out
        A new or empty folder. The default is a dated one under runs/.
    """
    given = {"world": world, "recipe": recipe, "seed": seed}
    flags: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    flags["robot"] = ({"laser": False} if no_laser else {}) | ({"record": True} if record else {})
    chosen = recipes.compose(settings, flags)
    simulation = Simulation(recipes.quick(chosen) if quick else chosen)
    folder = create_run_folder(out)
    print(f"Writing to {folder}", file=sys.stderr)
    with watching() as carry_on:
        summary = simulation.run(folder, carry_on)
    Console().print(_table(summary))
    print(f"Report: {folder / 'report.html'}")
    if not summary.complete:
        sys.exit("Stopped early. The folder holds the games played so far.")


def _table(summary: Summary) -> Table:
    figures = (Column(title, justify="right") for title in ("This run (simulated)", "Paper"))
    table = Table("Measure", *figures, box=box.SIMPLE_HEAD)
    for row in comparison(summary):
        table.add_row(*row)
    return table

"""`lingodroids sim`."""

import sys
from pathlib import Path
from typing import Any

from lingodroids.errors import UserError
from lingodroids.host.run_folder import create_run_folder
from lingodroids.sim import recipes
from lingodroids.sim.settings import Recipe
from lingodroids.sim.simulation import Simulation
from lingodroids.tools.live import run_live
from lingodroids.tools.progress import show_summary, watching


def sim(
    *,
    world: str | None = None,
    recipe: Recipe | None = None,
    seed: int | None = None,
    no_laser: bool = False,
    quick: bool = False,
    live: bool = False,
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
    live
        Rehearse in real time, with the field programs on ptys and UDP.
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
    if live and chosen.simulation.faults:
        raise UserError("Faults strike only in lockstep. Leave out --live, or simulation.faults.")
    simulation = Simulation(recipes.quick(chosen) if quick else chosen)
    folder = create_run_folder(out)
    print(f"Writing to {folder}", file=sys.stderr)
    if live:
        summary = run_live(simulation, folder)
    else:
        with watching() as carry_on:
            summary = simulation.run(folder, carry_on)
    show_summary(summary, folder)

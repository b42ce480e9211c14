"""`lingodroids sim`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from lingodroids.errors import UserError
from lingodroids.host.agenda import Stage
from lingodroids.host.console.pace import Pace
from lingodroids.host.run_folder import create_run_folder
from lingodroids.settings import overlay
from lingodroids.sim import recipes
from lingodroids.sim.resume import Offshoot, reopen
from lingodroids.sim.settings import Recipe
from lingodroids.sim.simulation import Simulation
from lingodroids.tools.narration import show_summary, watching
from lingodroids.tools.operating import DEFAULTS, ConsoleOptions, serving
from lingodroids.tools.simulate.live import run_live
from lingodroids.tools.simulate.watched import run_watched
from lingodroids.tools.starting import check_start, check_unfinished


def sim(
    *,
    world: str | None = None,
    recipe: Recipe | None = None,
    seed: int | None = None,
    robots: int | None = None,
    no_laser: bool = False,
    quick: bool = False,
    live: bool = False,
    console: bool = False,
    speed: str = "max",
    options: ConsoleOptions = DEFAULTS,
    record: bool = False,
    settings: Path | None = None,
    out: Path | None = None,
    resume: Path | None = None,
    earlier: Annotated[Path | None, Parameter(name="--from")] = None,
    stage: Stage | None = None,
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
    robots
        From 2, which is the default, to 8.
    no_laser
        Avoid obstacles by sonar alone.
    quick
        Play a tenth of the games.
    live
        Rehearse in real time, with the field programs on ptys and UDP.
    console
        Serve the operator's console, and print its link.
    speed
        With --console, in lockstep: how many times real time, or max.
    record
        Also log every raw input of the robots, for `lingodroids replay` and `lingodroids map`.
    settings
        A TOML file, such as an earlier run's settings.toml. Other options override it.
    out
        A new or empty folder. The default is a dated one under runs/.
    resume
        Carry on with a run that was stopped or killed, in its own folder.
    earlier
        Start a new run with this one's maps, words and results, as they were before --stage.
    stage
        The first stage that the new run plays.
    """
    check_start(resume, earlier, stage)
    given = {"world": world, "recipe": recipe, "seed": seed, "robots": robots}
    flags: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    flags["robot"] = ({"laser": False} if no_laser else {}) | ({"record": True} if record else {})
    if resume:
        if given != dict.fromkeys(given) or flags["robot"] or quick or settings or out:
            raise UserError(
                "A resumed run keeps its settings and its folder. "
                "Leave out the other options, or start a new run with --from."
            )
        check_unfinished(resume)
        simulation, offshoot = reopen(resume), None
    elif earlier and stage:
        changes = overlay(recipes.read_changes(settings) if settings else {}, flags)
        offshoot = Offshoot.plan(earlier, stage, changes, quick)
        simulation = offshoot.simulation
    else:
        chosen = recipes.compose(settings, flags)
        simulation, offshoot = Simulation(recipes.quick(chosen) if quick else chosen), None
    if live and simulation.settings.simulation.faults:
        raise UserError("Faults strike only in lockstep. Leave out --live, or simulation.faults.")
    pace = Pace(speed)
    if not console and (options != DEFAULTS or pace.speed):
        raise UserError("--lan, --port, --paused and --speed belong to the console. Add --console.")
    if live and pace.speed:
        raise UserError("--live runs in real time. Leave out --speed, or --live.")
    with serving(simulation.settings.caption, options) if console else nullcontext() as page:
        folder = resume or create_run_folder(out)
        if offshoot:
            offshoot.plant(folder)
        print(f"Writing to {folder}", file=sys.stderr)
        if live:
            summary = run_live(simulation, folder, console=page, paused=options.paused)
        else:
            with watching() as carry_on:
                if page:
                    summary = run_watched(simulation, folder, carry_on, page, pace, options.paused)
                else:
                    summary = simulation.run(folder, carry_on)
    show_summary(summary, folder)

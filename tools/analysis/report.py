"""`lingodroids report`."""

import math
import sys
from pathlib import Path

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Pose
from lingodroids.host.comparison import Entrant, write_comparison
from lingodroids.host.measures import estimates_of
from lingodroids.host.report import write_report
from lingodroids.host.run_folder import create_run_folder
from lingodroids.host.scene import Backdrop
from lingodroids.tools.analysis.floor_plan import Plan, fit, read_plan
from lingodroids.tools.analysis.stored_run import StoredRun
from lingodroids.tools.narration import show_figures
from lingodroids.tools.study.terminal import print_table


def report(
    runs: list[Path],
    /,
    *,
    floor_plan: Path | None = None,
    plan_width: float | None = None,
    start: tuple[float, float, float] | None = None,
    out: Path | None = None,
) -> None:
    """Rebuild a run's report, with SVG and PDF figures, or compare several runs.

    Parameters
    ----------
    runs
        Run folders, finished or not.
    floor_plan
        An ARIA .map file or a picture, to draw the maps on.
    plan_width
        The width of the whole picture, in metres.
    start
        Where the first robot's map begins on the plan: x and y in metres, and a heading in
        degrees. The default is the best fit.
    out
        A new or empty folder. The default is the run's own, or a dated one for several runs.
    """
    if not floor_plan and (plan_width is not None or start):
        raise UserError("--plan-width and --start describe a floor plan. Give --floor-plan too.")
    if floor_plan and len(runs) > 1:
        raise UserError("A comparison draws no maps. Give --floor-plan with one run at a time.")
    if len(runs) > 1:
        entrants = [_entrant(StoredRun(folder)) for folder in runs]
        folder = create_run_folder(out)
        write_comparison(folder, f"A comparison of {len(runs)} runs", entrants)
        print_table("Figure (95% interval)", entrants, with_paper=True)
        print(f"Report: {folder / 'report.html'}")
        return
    run = StoredRun(runs[0])
    backdrop = _lay(run, read_plan(floor_plan, plan_width), start) if floor_plan else None
    summary, own_backdrop = run.score()
    folder = create_run_folder(out) if out else run.folder
    write_report(
        folder / "report.html",
        run.results,
        summary,
        run.caption,
        backdrop or own_backdrop,
        folder / "figures",
    )
    show_figures(summary, folder)


def _entrant(run: StoredRun) -> Entrant:
    summary, _ = run.score()
    remark = run.caption + ("" if summary.complete else " It was stopped early.")
    return Entrant(str(run.folder), remark, estimates_of(summary))


def _lay(run: StoredRun, plan: Plan, start: tuple[float, float, float] | None) -> Backdrop:
    """The other robots' maps are aligned with the first's, as they are without a plan."""
    first = run.results.robots[0]
    snapshot = run.results.snapshot(first, run.results.last_survey)
    if start:
        if not all(map(math.isfinite, start)):
            raise UserError("--start is not a place. Give three finite numbers.")
        pose = Pose(*start[:2], math.radians(start[2]))
    elif snapshot.links:
        pose = fit(np.array(snapshot.experiences)[np.array(snapshot.links)], plan)
        place = f"{pose.x:.2f} {pose.y:.2f} {math.degrees(pose.heading):.0f}"
        print(f"The maps fit best at --start {place}. Check that in the report.", file=sys.stderr)
    else:
        raise UserError(f"{run.folder} ended before any map was surveyed. Leave out --floor-plan.")
    return Backdrop(plan.faces, {first: pose}, plan.picture)

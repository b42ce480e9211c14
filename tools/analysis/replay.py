"""`lingodroids replay`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from lingodroids.errors import UserError
from lingodroids.host.console.board import Board
from lingodroids.host.console.pace import Pace
from lingodroids.host.console.playback import play_back
from lingodroids.host.run_folder import create_run_folder
from lingodroids.onboard import replay as onboard
from lingodroids.onboard.replay import Life
from lingodroids.onboard.steps import Decisions
from lingodroids.onboard.storage import save_results
from lingodroids.runlog import LOG, end_time, robot_folders
from lingodroids.tools.analysis.stored_run import StoredRun
from lingodroids.tools.operating import DEFAULTS, ConsoleOptions, serving
from lingodroids.tools.progress import progress_bar, stop_request

MAP_VERDICTS = {True: "Its map is the same.", False: "Its map differs.", None: "It saved no map."}


def replay(
    run: Path,
    /,
    *,
    out: Path | None = None,
    console: bool = False,
    speed: str = "10",
    options: ConsoleOptions = DEFAULTS,
) -> None:
    """Feed the robots' recorded inputs through today's code, and show where it decides otherwise.

    Parameters
    ----------
    run
        A run's folder, or one robot's folder in it.
    out
        A new or empty folder, for the maps, lexicons and trajectories that the replay makes.
    console
        Play the run back in the console instead. It needs no raw inputs.
    speed
        With --console: how many times real time, or max.
    """
    if console and out:
        raise UserError("Playing back writes nothing. Leave out --out, or --console.")
    if not console and options != DEFAULTS:
        raise UserError("--lan, --port and --paused belong to the console. Add --console.")
    if console:
        _play_back(run, Pace(speed), options)
    else:
        _compare(run, out)


def _play_back(folder: Path, pace: Pace, options: ConsoleOptions) -> None:
    run, pace.is_frozen = StoredRun(folder), options.paused
    _, backdrop = run.score()
    with serving(run.caption, options) as page, stop_request() as stop:
        board = Board(page, run.results.robots, run.language)
        if backdrop:
            board.lay_plan(backdrop.faces)
            for robot, frame in backdrop.frames.items():
                board.place(robot, frame)
        print("Ctrl-C ends it.", file=sys.stderr)
        play_back(folder, board, pace, stop.is_set)


def _compare(run: Path, out: Path | None) -> None:
    if not (robots := robot_folders(run)):
        raise UserError(
            f"{run} holds no robot's log. Give a run's folder. "
            "After a field run, first fetch the robots' parts with `lingodroids collect`."
        )
    results = create_run_folder(out) if out else None
    verdicts = []
    for robot in robots:
        life = None
        for life in _replayed(robot):
            print("\n".join(_describe(robot.resolve().name, life)), flush=True)
            verdicts.append(life.is_same)
        if life is None:
            raise UserError(
                f"{robot / LOG} holds no raw inputs, so there is nothing to replay. "
                "Give a field run, or simulate one with --record."
            )
        if results:
            save_results(life.mind, results / robot.resolve().name)
    if not all(verdicts):
        sys.exit("The replay differs from the recording.")


def _replayed(robot: Path) -> list[Life]:
    with progress_bar() as progress:
        bar = progress.add_task("", total=end_time(robot / LOG))
        return list(onboard.replay(robot, lambda time: progress.update(bar, completed=time)))


def _describe(robot: str, life: Life) -> Iterator[str]:
    yield (
        f"{robot}, life {life.number}: {life.differing_steps} of {life.steps} steps differ, "
        f"and {life.differing_games} of {life.games} games. "
        f"{MAP_VERDICTS[life.is_map_same]}"
    )
    for time, then, now in life.differences:
        for name in Decisions.__struct_fields__:
            if getattr(then, name) != getattr(now, name):
                yield f"  {time:.2f} s, {name}:"
                yield f"    recorded {getattr(then, name)}\n    replayed {getattr(now, name)}"

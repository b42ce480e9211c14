"""Conditions by seeds, on the runner that every study uses."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from rich import box
from rich.console import Console
from rich.table import Column, Table
from scipy.stats import ttest_ind

from lingodroids import disk
from lingodroids.dialogue.dyad.results import Run, read_run
from lingodroids.dialogue.dyad.settings import Condition, DyadSettings, compose
from lingodroids.errors import UserError
from lingodroids.host.run_folder import create_run_folder
from lingodroids.host.tables import write_csv
from lingodroids.tools.jax_setup import prepare_jax
from lingodroids.tools.study.runner import Job, run_jobs

Runs = Mapping[str, Sequence[Run]]

SETTINGS_FILE = "study-settings.toml"
CONTRASTS = (
    ("dialogue-half", "one-sided-half"),
    ("dialogue", "one-sided"),
    ("dialogue", "none"),
)
COLUMNS = (
    "seed",
    "median_return",
    "mean_return",
    "final_training_return",
    "blind_return",
    "informed_return",
    "cpu_s",
)


def run_study(
    base: DyadSettings,
    variants: Mapping[Condition, DyadSettings],
    seeds: int,
    out: Path | None,
    scheduler: str | None,
    workers: int | None,
) -> None:
    folder = _folder(out, base)
    print(f"Writing to {folder}", file=sys.stderr)
    # Seed by seed, so that a study that is stopped early can still compare its conditions.
    jobs = [
        (condition, _job(condition, msgspec.structs.replace(settings, seed=seed)))
        for seed in range(base.seed, base.seed + seeds)
        for condition, settings in variants.items()
    ]
    finished = run_jobs([job for _, job in jobs], folder / "runs", scheduler, workers).finished
    runs: dict[str, list[Run]] = {}
    for condition, job in jobs:
        if job.name in finished:
            runs.setdefault(condition, []).append(read_run(finished[job.name]))
    if runs:
        _conclude(runs, folder)
    if len(finished) < len(jobs):
        count = f"{len(finished)} of {len(jobs)} runs are finished."
        sys.exit(f"{count} For the rest, repeat the command with --out {folder}")


def _folder(out: Path | None, base: DyadSettings) -> Path:
    if out and (out / SETTINGS_FILE).is_file():
        if compose(out / SETTINGS_FILE, {}) != base:
            raise UserError(f"{out} holds a study with other settings. Give another --out.")
        return out
    folder = create_run_folder(out)
    disk.save(folder / SETTINGS_FILE, msgspec.toml.encode(base))
    return folder


def _job(condition: Condition, settings: DyadSettings) -> Job:
    return Job(
        f"{condition} seed {settings.seed}", partial(_work, settings), settings, resumes=True
    )


def _work(settings: DyadSettings, folder: Path) -> None:
    prepare_jax()  # on whichever machine this is
    from lingodroids.tools.dyad.trainer import train

    train(folder, settings)


def _conclude(runs: Runs, folder: Path) -> None:
    from lingodroids.dialogue.dyad.figures import draw_all

    summaries = [(condition, run.summary) for condition in runs for run in runs[condition]]
    rows = [
        {"condition": condition, **msgspec.structs.asdict(summary), **summary.relations}
        for condition, summary in summaries
    ]
    write_csv(folder / "runs.csv", ("condition", *COLUMNS, *summaries[0][1].relations), rows)
    draw_all(runs, folder / "figures")

    titles = (Column(title, justify="right") for title in ("Runs", "Median", "Worst", "Best"))
    table = Table("median_return", *titles, box=box.SIMPLE_HEAD)
    for condition, each in runs.items():
        spread = np.percentile(_returns(each), (50, 0, 100))
        table.add_row(condition, str(len(each)), *(f"{value:,.0f}" for value in spread))
    for title, name in (("blind rotation", "blind_return"), ("informed", "informed_return")):
        table.add_row(
            title, "", f"{np.median([getattr(each, name) for _, each in summaries]):,.0f}"
        )
    Console().print(table)
    print(*verdicts({name: _returns(each) for name, each in runs.items()}), sep="\n")
    print(f"Figures: {folder / 'figures'}")


def _returns(runs: Sequence[Run]) -> list[float]:
    return [run.summary.median_return for run in runs]


def verdicts(returns: Mapping[str, Sequence[float]]) -> Iterator[str]:
    """Welch's interval, on the logs of the costs: one run's cost can be many times another's."""
    for first, second in CONTRASTS:
        if min(len(returns.get(name, ())) for name in (first, second)) < 2:
            continue
        ours, theirs = (np.log(np.negative(returns[name])) for name in (first, second))
        low, high = np.exp(ttest_ind(ours, theirs, equal_var=False).confidence_interval())
        verdict = "beats" if high < 1 else "loses to" if low > 1 else "cannot be told from"
        ratio = f"{np.exp(ours.mean() - theirs.mean()):.3f} times the cost"
        yield f"{first} {verdict} {second}: {ratio} (95% interval {low:.3f} to {high:.3f})."

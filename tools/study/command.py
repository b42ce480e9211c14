"""`lingodroids study`."""

import sys
from datetime import datetime
from pathlib import Path

from lingodroids.errors import UserError
from lingodroids.host.run_folder import RUNS
from lingodroids.tools.study.design import read_design
from lingodroids.tools.study.findings import Findings
from lingodroids.tools.study.runner import run_jobs
from lingodroids.tools.study.terminal import print_table
from lingodroids.tools.study.trial import trials

COPY = "study.toml"
CONCLUSIONS = (COPY, "runs.csv", "summary.csv", "report.html", "figures")


def study(
    file: Path,
    /,
    *,
    scheduler: str | None = None,
    out: Path | None = None,
    workers: int | None = None,
) -> None:
    """Simulate each of a study's conditions with each seed, and compare them.

    The same command carries on where it stopped, and runs only what the file has gained.

    Parameters
    ----------
    file
        A TOML file of seeds, settings, and variants or a grid.
    scheduler
        A Dask scheduler's address, such as tcp://HOST:8786. The default is this machine.
    out
        A new folder, or a study's. The default is runs/ and the file's name.
    workers
        The most runs at once. The default is one for each core, or each of Dask's threads.
    """
    design, text = read_design(file), file.read_bytes()
    jobs, folder = trials(design), out or RUNS / file.stem
    if folder.is_file() or (any(folder.glob("*")) and not (folder / "runs" / ".lock").exists()):
        raise UserError(f"{folder} holds something other than a study. Give another --out.")
    print(f"Writing to {folder}", file=sys.stderr)
    ledger = run_jobs(jobs, folder / "runs", scheduler, workers)
    findings = Findings(design, ledger)
    _keep_earlier(folder, text)
    (folder / COPY).write_bytes(text)
    findings.write(folder)

    print_table("Simulated: mean ± SD over seeds", findings.means, with_paper=True)
    print_table("Paired difference (95% interval)", findings.differences, with_paper=False)
    print(f"Report: {folder / 'report.html'}")
    for warning in findings.warnings:
        print(warning, file=sys.stderr)
    if len(ledger.finished) < len(jobs):
        sys.exit("The same command tries the rest again.")


def _keep_earlier(folder: Path, text: bytes) -> None:
    """The tables and report of another study file are moved aside, never overwritten."""
    if (folder / COPY).exists() and (folder / COPY).read_bytes() != text:
        shelf = folder / "earlier" / datetime.now().strftime("%Y-%m-%d_%H-%M-%S-%f")
        shelf.mkdir(parents=True)
        for name in CONCLUSIONS:
            if (folder / name).exists():
                (folder / name).rename(shelf / name)

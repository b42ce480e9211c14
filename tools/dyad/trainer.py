"""Training into a folder, with progress and checkpoints."""

import sys
import time
from pathlib import Path

import msgspec
import numpy as np

from lingodroids import disk
from lingodroids.dialogue.dyad import storage
from lingodroids.dialogue.dyad.evaluation import evaluate
from lingodroids.dialogue.dyad.results import BEHAVIOUR_FILE, CURVE_FILE, SUMMARY_FILE, read_run
from lingodroids.dialogue.dyad.settings import DyadSettings, condition_of
from lingodroids.dialogue.dyad.training import Training
from lingodroids.errors import UserError
from lingodroids.host.run_folder import create_run_folder
from lingodroids.host.tables import write_csv
from lingodroids.tools.progress import progress_bar, stop_request

CHECKPOINT_FILE = "checkpoint.npz"
CHECKPOINT_S = 10.0
REPORTS = 10  # lines of progress in a run


def begin(settings: DyadSettings, out: Path | None) -> None:
    folder = create_run_folder(out)
    print(f"Writing to {folder}", file=sys.stderr)
    _show(train(folder, settings), folder)


def resume(folder: Path) -> None:
    if not (folder / CHECKPOINT_FILE).is_file():
        raise UserError(f"{folder} has no {CHECKPOINT_FILE}. Give a folder from `dyad train`.")
    _show(train(folder, None), folder)


def train(folder: Path, settings: DyadSettings | None) -> Training:
    """From the folder's checkpoint, if it has one. Exits if it is asked to stop."""
    checkpoint = folder / CHECKPOINT_FILE
    with stop_request() as stop, progress_bar() as progress:
        if settings and not checkpoint.exists():
            disk.save(folder / "settings.toml", msgspec.toml.encode(settings))
            Training(settings).save(checkpoint)
        training, saved_at = Training.load(checkpoint), time.monotonic()
        epochs = training.settings.learning.epochs
        bar, stride = progress.add_task("", total=epochs), -(-epochs // REPORTS)
        while not (training.is_finished or stop.is_set()):
            training.step()
            done = training.epoch
            training.cpu_s[done - 1] = training.earlier_cpu_s + time.process_time()
            progress.update(bar, completed=done)
            if done % stride == 0:
                lately = np.median(training.returns[done - stride : done])
                news = f"Epoch {done} of {epochs}: return {lately:,.0f}"
                progress.console.out(news, highlight=False)
            if time.monotonic() - saved_at > CHECKPOINT_S:
                training.save(checkpoint)
                saved_at = time.monotonic()
        training.save(checkpoint)
        if not training.is_finished:
            sys.exit(f"Stopped. To carry on: lingodroids dyad train --resume {folder}")
        _conclude(training, folder)
    return training


def _conclude(training: Training, folder: Path) -> None:
    storage.save(folder / storage.PAIR_FILE, *training.trained)
    curve = enumerate(zip(training.returns.tolist(), training.cpu_s.tolist(), strict=True), 1)
    rows = ({"epoch": epoch, "return": mean, "cpu_s": cpu_s} for epoch, (mean, cpu_s) in curve)
    write_csv(folder / CURVE_FILE, ("epoch", "return", "cpu_s"), rows, decimals=3)
    summary, behaviour = evaluate(training)
    disk.save(folder / BEHAVIOUR_FILE, msgspec.json.encode(behaviour) + b"\n")
    disk.save(folder / SUMMARY_FILE, msgspec.json.format(msgspec.json.encode(summary)) + b"\n")


def _show(training: Training, folder: Path) -> None:
    from lingodroids.dialogue.dyad.figures import draw_all  # which a study's runs do without

    run = read_run(folder)
    draw_all({condition_of(training.settings.task): [run]}, folder / "figures")
    summary = run.summary
    print(f"Median return: {summary.median_return:,.0f} (mean {summary.mean_return:,.0f})")
    print(f"Blind rotation: {summary.blind_return:,.0f}")
    print(f"Informed caregiver: {summary.informed_return:,.0f}")
    print(f"Figures: {folder / 'figures'}")

"""`lingodroids onecommon baselines`. JAX is imported only once the options have been checked."""

import sys
import time
from collections.abc import Mapping, Sequence
from itertools import islice, product
from pathlib import Path

import msgspec

from lingodroids import disk
from lingodroids.dialogue.onecommon.baseline_results import (
    AS_WRITTEN,
    KINDS,
    Run,
    comparisons,
    table_4,
)
from lingodroids.dialogue.onecommon.corpus import VARIANTS, Corpus, Line, Variant
from lingodroids.errors import UserError
from lingodroids.host.run_folder import create_run_folder
from lingodroids.host.tables import write_csv
from lingodroids.seeds import stream
from lingodroids.tools.jax_setup import prepare_jax
from lingodroids.tools.onecommon.options import DATA, Data
from lingodroids.tools.onecommon.showing import show

MAX_SEEDS = 100
MAX_EPOCHS = 1000
PATIENCE = 5  # epochs without a better loss, by when a dialogue model is learning by heart
MODELS = "models"
PAPERS_LINES = 10_816


def baselines(
    *,
    seeds: int = 3,
    epochs: int = 30,
    as_written: bool = False,
    data: Data = DATA,
    out: Path | None = None,
) -> None:
    """Train the paper's four models, and compare them with its Table 4.

    With the same --out, it keeps the models that are finished and trains the rest.

    Parameters
    ----------
    seeds
        How often to train each model. The paper has 10. Each takes about 6 CPU minutes.
    epochs
        The most passes over the training lines. The one with the lowest validation loss is kept.
    as_written
        Also train the dialogue model's relation network as the paper's text has it, beside the
        better one of its authors' code.
    out
        A new folder, or an earlier one of this command's. The default is a dated one under runs/.
    """
    if not (1 <= seeds <= MAX_SEEDS and 1 <= epochs <= MAX_EPOCHS):
        raise UserError(f"Give --seeds from 1 to {MAX_SEEDS}, and --epochs from 1 to {MAX_EPOCHS}.")
    prepare_jax()
    corpus = Corpus(data)
    train, valid = corpus.lines("train"), corpus.lines("valid")
    tests = {variant: corpus.lines("test", variant) for variant in VARIANTS}
    folder = out if out and (out / MODELS).is_dir() else create_run_folder(out)
    disk.make_folder(folder / MODELS)
    print(f"Writing to {folder}", file=sys.stderr)
    files = {
        (kind, seed): folder / MODELS / f"{kind}-{seed}.json"
        for seed, kind in product(range(1, seeds + 1), KINDS)
        if as_written or kind != AS_WRITTEN
    }
    runs = [_earlier(file, epochs, len(train)) for file in files.values() if file.exists()]
    for (kind, seed), file in files.items():
        if not file.exists():
            runs.append(_train(kind, seed, epochs, train, valid, tests))
            disk.save(file, msgspec.json.encode(runs[-1]) + b"\n")
    _conclude(runs, folder)
    print(f"Seeds: {seeds}. Training lines: {len(train):,}, ", end="")
    print(f"{len(train) / PAPERS_LINES:.0%} of the paper's {PAPERS_LINES:,}.")


def _earlier(file: Path, epochs: int, lines: int) -> Run:
    try:
        run = msgspec.json.decode(file.read_bytes(), type=Run)
    except msgspec.DecodeError as error:
        raise UserError(f"{file} is damaged: {error}. Delete it to train that again.") from error
    if (run.max_epochs, run.training_lines) != (epochs, lines):
        raise UserError(
            f"{file} is from {run.max_epochs} epochs over {run.training_lines} lines. "
            "Give the same --epochs and --data, or a new --out."
        )
    return run


def _train(
    kind: str,
    seed: int,
    epochs: int,
    train: Sequence[Line],
    valid: Sequence[Line],
    tests: Mapping[Variant, Sequence[Line]],
) -> Run:
    from lingodroids.dialogue.onecommon import baseline_training as training
    from lingodroids.dialogue.onecommon.baselines import newborn

    began, rng = time.process_time(), stream(seed, "baselines", kind)
    words = training.Vocabulary(train) if KINDS[kind].dialogue else None
    best = newborn(KINDS[kind], len(words or ()), rng)
    checks, losses = training.Examples(valid, words), list[float]()
    for model in islice(training.epochs(best, training.Examples(train, words), rng), epochs):
        loss, correct = training.score(model, checks)
        losses.append(loss)
        best = model if loss == min(losses) else best
        news = f"validation loss {loss:.3f}, {correct.mean():.1%} right"
        print(f"{kind}, seed {seed}, epoch {len(losses)} of {epochs}: {news}", file=sys.stderr)
        if words and min(losses) < min(losses[-PATIENCE:]):
            break
    marks = {
        variant: training.score(best, training.Examples(lines, words)).correct
        for variant, lines in tests.items()
    }
    return Run(
        kind=kind,
        seed=seed,
        training_lines=len(train),
        max_epochs=epochs,
        valid_losses=losses,
        correct={variant: "".join(map(str, each.astype(int))) for variant, each in marks.items()},
        cpu_s=time.process_time() - began,
    )


def _conclude(runs: Sequence[Run], folder: Path) -> None:
    accuracies, tests = table_4(runs), comparisons(runs)
    write_csv(folder / "table4.csv", accuracies[0]._fields, (a._asdict() for a in accuracies), 2)
    exact = (each._asdict() | {"p": f"{each.p:.3g}"} for each in tests)
    write_csv(folder / "t_tests.csv", tests[0]._fields, exact, 2)
    cells = {each.model: [KINDS[each.model].title] for each in accuracies}
    for each in accuracies:
        spread = "" if each.deviation is None else f" ± {each.deviation:.1f}"
        cells[each.model].append(f"{each.percent:.1f}{spread} ({each.paper:.1f})")
    show(["% right (paper)", "Full", "Uncorrelated", "Success only"], cells.values())
    titles = {"random": "Random"} | {name: kind.title for name, kind in KINDS.items()}
    show(
        ["Paired t-test", "Against", "Points", "p"],
        ([titles[t.model], titles[t.against], f"{t.points:+.1f}", f"{t.p:.2g}"] for t in tests),
    )

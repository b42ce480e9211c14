"""`lingodroids onecommon train`, `evaluate` and `predict`: the reader's commands."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from cyclopts import Parameter

from lingodroids import disk
from lingodroids.dialogue.onecommon.corpus import VARIANTS, Corpus, read_lines
from lingodroids.dialogue.onecommon.readings import Tally, phrase_tallies, selection_tally
from lingodroids.errors import UserError
from lingodroids.host.estimates import share_interval
from lingodroids.host.run_folder import create_run_folder
from lingodroids.tools.jax_setup import prepare_jax
from lingodroids.tools.onecommon.options import DATA, Data
from lingodroids.tools.progress import progress_bar, stop_request

if TYPE_CHECKING:
    from lingodroids.dialogue.onecommon.reader import Reader

ReaderFile = Annotated[
    Path | None, Parameter(help="A folder from `onecommon train`. The default is the shipped one.")
]


def train(
    *,
    data: Data = DATA,
    out: Path | None = None,
    seeds: Annotated[tuple[int, ...], Parameter(consume_multiple=True)] = (1, 2, 3),
    epochs: int = 14,
    split: int | None = None,
    no_referents: bool = False,
) -> None:
    """Train a reader on the human dialogues.

    Parameters
    ----------
    out
        A new or empty folder. The default is a dated one under runs/.
    seeds
        The ensemble has a network for each.
    epochs
        Passes over the training games, for each network.
    split
        One of the 2020 paper's splits, from 0 to 9. The default is the 2019 split.
    no_referents
        Learn without the annotation of phrases, referents and shared dots.
    """
    if epochs < 1 or not seeds or min(seeds) < 0:
        raise UserError("Give --epochs from 1, and --seeds from 0.")
    prepare_jax()
    from lingodroids.dialogue.onecommon.layers import Weights
    from lingodroids.dialogue.onecommon.lessons import Course, training_games
    from lingodroids.dialogue.onecommon.reader import READER_FILE, Reader, Schooling
    from lingodroids.dialogue.onecommon.training import Trainer

    corpus = Corpus(data)
    course = Course(training_games(corpus, split), referents=not no_referents)
    folder = create_run_folder(out)
    print(f"Writing to {folder}", file=sys.stderr)
    trainer, members = Trainer(course, epochs), list[Weights]()
    with stop_request() as stop, progress_bar() as progress:
        bar = progress.add_task("", total=len(seeds) * epochs * len(course))
        for seed in seeds:
            for step, (weights, loss) in enumerate(trainer.train(seed), 1):  # noqa: B007
                if stop.is_set():
                    sys.exit(f"Stopped. {folder} holds the {len(members)} finished networks.")
                progress.advance(bar)
                if step % len(course) == 0:
                    news = f"Seed {seed}, epoch {step // len(course)} of {epochs}: loss {loss:.2f}"
                    progress.console.out(news, highlight=False)
            members.append(weights)
            done = seeds[: len(members)]
            schooling = Schooling(done, epochs, split, not no_referents, round(time.process_time()))
            Reader(course.vocabulary, members, schooling).save(folder / READER_FILE)
            disk.save(folder / "settings.toml", msgspec.toml.encode(schooling))
    evaluate(data=data, reader=folder, on="valid")


def evaluate(
    file: Path | None = None,
    /,
    *,
    data: Data = DATA,
    reader: ReaderFile = None,
    on: Literal["valid", "test"] = "test",
) -> None:
    """Score a reader on the split that it was trained for.

    Parameters
    ----------
    file
        Score it on these corpus lines instead, such as self-play's lines.txt.
    on
        The validation or the test games.
    """
    if file:
        lines = read_lines(file, labelled=True)
        _show("Selection", selection_tally(lines, _load(reader).read(lines)))
        return
    corpus, loaded = Corpus(data), _load(reader)
    split = loaded.schooling.split
    annotated = [line for game in corpus.annotated(on, split) for line in game]
    readings = loaded.read(annotated)
    if split is None:
        for variant in VARIANTS:
            lines = corpus.lines(on, variant)
            _show(f"Selection, 2019 {on}, {variant}", selection_tally(lines, loaded.read(lines)))
    else:
        _show(f"Selection, 2020 split {split}, {on}", selection_tally(annotated, readings))
    if loaded.schooling.referents:
        for title, tally in phrase_tallies(annotated, readings).items():
            _show(title, tally)


def predict(file: Path, /, *, reader: ReaderFile = None, phrases: bool = False) -> None:
    """Print the position, from 0 to 6, of the dot that each line's player selected.

    Parameters
    ----------
    file
        Corpus lines, in the 2019 or the reference format. <output> may be left out.
    phrases
        Print JSON lines that also give each referring phrase and the dots that it means.
    """
    lines = read_lines(file)
    for line, reading in zip(lines, _load(reader).read(lines), strict=True):
        found = [
            {"turn": each.turn, "text": " ".join(each.tokens(line)), "dots": each.meant}
            for each in reading.phrases
        ]
        record = {"selected": reading.selected, "phrases": found}
        print(msgspec.json.encode(record).decode() if phrases else reading.selected)


def _load(path: Path | None) -> Reader:
    prepare_jax()
    from lingodroids.dialogue.onecommon.reader import Reader

    return Reader.load(path) if path else Reader.shipped()


def _show(title: str, tally: Tally) -> None:
    if interval := share_interval(*tally):
        share = f"{tally.hits / tally.trials:.1%} of {tally.trials:,}"
        print(f"{title}: {share} (95% interval {interval[0]:.1%} to {interval[1]:.1%})")

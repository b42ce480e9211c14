"""What the paper counts in its corpus: Tables 1 and 2, and Figure 4."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon.corpus import CURE, Corpus, Line, Split
from lingodroids.dialogue.onecommon.task import GREYS, MIDDLES, SHARED, SIZES, SPANS
from lingodroids.errors import UserError
from lingodroids.settings import read_text

SIZE, GREY = 2, 3  # columns of a view
GREY_BINS = 30
MAX_NUANCE_BYTES = 1_000_000


class Played(NamedTuple):
    lines: tuple[Line, ...]  # a partial copy may have only one player's
    won: bool
    shared: int | None


class Basics(NamedTuple):
    dialogues: float | None
    won: float | None
    success_rate: float | None
    tokens_per_utterance: float | None
    turns_per_dialogue: float | None


Nuances = dict[str, list[tuple[str, ...]]]  # each type's words, and pairs of words

# The paper has three columns. The fourth is their weighted mean.
PAPER_BASICS = {
    4: Basics(2189, None, 0.66, 12.87, 4.97),
    5: Basics(2279, None, 0.77, 12.37, 4.77),
    6: Basics(2292, None, 0.87, 11.86, 4.56),
    None: Basics(6760, None, 0.77, 12.37, 4.76),
}
PAPER_UNIQUE_TOKENS, PAPER_TOP_TENTH = 3761, 0.970
PAPER_DARKER, PAPER_LARGER = 0.627, 0.543
PAPER_NUANCES = {
    "approximation": 3.98,
    "exactness/confidence": 2.71,
    "subtlety": 9.37,
    "extremity": 9.35,
    "uncertainty": 5.79,
}


def games_of(corpus: Corpus, split: Split) -> Iterator[Played]:
    won = {line.said for line in corpus.lines(split, "success_only")}
    for said, group in groupby(corpus.lines(split), lambda line: line.said):
        lines = tuple(group)
        shared = count_shared(lines[0].view, lines[1].view) if len(lines) == 2 else None
        yield Played(lines, said in won, shared)


def count_shared(one: NDArray[np.float32], other: NDArray[np.float32]) -> int:
    """The 2019 lines have no ids. A shared dot looks the same, and moves as the others do."""
    changes = (_pixels(one)[:, None] - _pixels(other)).reshape(-1, 4)
    shifts = changes[~changes[:, SIZE:].any(axis=1), :SIZE]
    agreeing = (np.abs(shifts[:, None] - shifts) <= 1).all(axis=2)  # each view was rounded
    return int(agreeing.sum(axis=1).max(initial=0))


def table_1(games: Sequence[Played]) -> dict[int | None, Basics]:
    """By the number of dots shared, and under None for all. What cannot be known is None."""
    table: dict[int | None, Basics] = {}
    for shared in SHARED:
        table[shared] = _basics([game for game in games if game.shared == shared])
        if any(game.shared is None for game in games):
            table[shared] = Basics(None, table[shared].won, None, None, None)
    return table | {None: _basics(games)}


def _basics(games: Sequence[Played]) -> Basics:
    utterances, won = _utterances(games), sum(game.won for game in games)
    if not utterances:
        return Basics(len(games), won, None, None, None)
    tokens = sum(map(len, utterances))
    return Basics(
        len(games), won, won / len(games), tokens / len(utterances), len(utterances) / len(games)
    )


def vocabulary(games: Sequence[Played]) -> tuple[int, float]:
    """The number of unique tokens, and the share of the text that the commonest tenth make."""
    counts = Counter(token for utterance in _utterances(games) for token in utterance)
    commonest = sum(count for _, count in counts.most_common(len(counts) // 10))
    return len(counts), commonest / max(counts.total(), 1)


def read_nuances(path: Path) -> Nuances:
    pair = Annotated[dict[int, str], msgspec.Meta(min_length=2, max_length=2)]
    try:
        text = read_text(path, MAX_NUANCE_BYTES)
        types = msgspec.json.decode(text, type=dict[str, list[str | pair]])
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is not the authors' list of nuances: {error}. {CURE}") from error
    return {
        name: [
            (key,) if isinstance(key, str) else tuple(key[n] for n in sorted(key)) for key in keys
        ]
        for name, keys in types.items()
    }


def table_2(games: Sequence[Played], nuances: Nuances) -> dict[str, float]:
    """Each type's occurrences in 100 utterances."""
    utterances, counts = _utterances(games), Counter[tuple[str, ...]]()
    for utterance in utterances:
        counts.update([*zip(utterance), *pairwise(utterance)])
    return {
        name: 100 * sum(counts[key] for key in keys) / max(len(utterances), 1)
        for name, keys in nuances.items()
    }


def selection_bias(lines: Sequence[Line]) -> tuple[float, float]:
    """The shares of selections darker, and larger, than the middle. Ties are left out."""
    sides = np.sign([line.view[line.selected] for line in lines])
    untied = np.maximum(np.count_nonzero(sides, axis=0), 1)
    darker, larger = np.sum(sides[:, GREY] < 0), np.sum(sides[:, SIZE] > 0)
    return float(darker / untied[GREY]), float(larger / untied[SIZE])


def selection_chances(lines: Sequence[Line]) -> NDArray[np.float64]:
    """How often a dot in view is selected, by bin of grey and by size. NaN if there is none."""
    edges = np.linspace(*GREYS, GREY_BINS + 1), np.arange(SIZES[0] - 0.5, SIZES[1] + 1)
    seen, selected = (
        np.histogram2d(dots[:, GREY], dots[:, SIZE], edges)[0]
        for dots in (
            _pixels(np.concatenate([line.view for line in lines])),
            _pixels(np.stack([line.view[line.selected] for line in lines])),
        )
    )
    return np.asarray(selected / np.where(seen, seen, np.nan))


def _pixels(dots: NDArray[np.float32]) -> NDArray[np.int64]:
    return np.asarray(np.rint(dots * SPANS + MIDDLES), np.int64)


def _utterances(games: Sequence[Played]) -> list[tuple[str, ...]]:
    return [utterance for game in games for utterance in game.lines[0].said]

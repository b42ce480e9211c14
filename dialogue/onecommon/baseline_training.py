"""Training a baseline. What the paper leaves out is taken from its authors' code."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from jax import Array
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon.baselines import PADDING, Baseline, draw_noise, logits
from lingodroids.dialogue.onecommon.corpus import Line

BATCH = 16  # the authors' code
MIN_COUNT = 10
OPTIMISER = optax.chain(optax.clip_by_global_norm(0.1), optax.adam(0.001))
RARE, YOU, THEM, END_OF_TURN, END, FIRST_WORD = range(PADDING + 1, PADDING + 7)
# Each length is compiled once, so a batch is padded to the next of these.
WIDTHS = np.rint(32 * 2 ** (np.arange(29) / 4)).astype(int)


class Vocabulary:
    def __init__(self, lines: Sequence[Line]) -> None:
        """A dialogue counts once, whether one player's line is there or both."""
        dialogues = {line.said for line in lines}
        counts = Counter(word for turns in dialogues for turn in turns for word in turn)
        common = sorted(word for word, count in counts.items() if count >= MIN_COUNT)
        self._codes = {word: code for code, word in enumerate(common, FIRST_WORD)}

    def __len__(self) -> int:
        return FIRST_WORD + len(self._codes)

    def encode(self, line: Line) -> list[int]:
        codes = []
        for turn in line.turns:
            words = (self._codes.get(word, RARE) for word in turn.tokens)
            codes += [YOU if turn.mine else THEM, *words, END_OF_TURN]
        return [*codes, END]


class Batch(NamedTuple):
    """Made by NumPy, and read by JAX."""

    views: Any
    tokens: Any
    selected: Any
    shares: Any  # of the loss; 0 for the lines that fill the last batch up


class Examples:
    def __init__(self, lines: Sequence[Line], vocabulary: Vocabulary | None) -> None:
        """Without a vocabulary, the dialogues are left out."""
        self.selected = np.array([line.selected for line in lines], np.int32)
        self._views = np.stack([line.view for line in lines])
        codes = [vocabulary.encode(line) if vocabulary else [] for line in lines]
        self._lengths = np.array([len(each) for each in codes])
        self._tokens = np.full((len(lines), _width(self._lengths)), PADDING, np.int32)
        for row, each in zip(self._tokens, codes, strict=True):
            row[len(row) - len(each) :] = each

    def groups(self, order: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        """The lines in batches of like length. The order breaks ties."""
        by_length = order[np.argsort(self._lengths[order], kind="stable")]
        return np.split(by_length, range(BATCH, len(order), BATCH))

    def batch(self, group: NDArray[np.int64]) -> Batch:
        rows = np.resize(group, BATCH)
        tokens = self._tokens[rows, -_width(self._lengths[group]) :].T
        shares = np.asarray((np.arange(BATCH) < len(group)) / len(group), np.float32)
        return Batch(self._views[rows], tokens, self.selected[rows], shares)


class Score(NamedTuple):
    loss: float
    correct: NDArray[np.bool_]


def epochs(model: Baseline, examples: Examples, rng: np.random.Generator) -> Iterator[Baseline]:
    """The model after each pass over the examples, without end."""
    moments = jax.jit(OPTIMISER.init)(model)
    while True:
        groups = examples.groups(rng.permutation(len(examples.selected)))
        model = jax.tree.map(np.array, model)  # a copy, since `_step` writes over it
        for at in rng.permutation(len(groups)):
            batch = examples.batch(groups[at])
            slope = _slope(model, batch, draw_noise(rng, *batch.tokens.shape))
            model, moments = _step(model, moments, slope)
        yield model


def score(model: Baseline, examples: Examples) -> Score:
    lines = np.arange(len(examples.selected))
    chances = np.empty((len(lines), len(model.readout.bias)))
    for group in examples.groups(lines):
        chances[group] = np.asarray(_log_chances(model, examples.batch(group)))[: len(group)]
    loss = -chances[lines, examples.selected].mean()
    return Score(float(loss), chances.argmax(axis=1) == examples.selected)


@jax.jit
@jax.grad
def _slope(model: Baseline, batch: Batch, noise: Array) -> Any:
    scores = logits(model, batch.views, batch.tokens, noise)
    return optax.softmax_cross_entropy_with_integer_labels(scores, batch.selected) @ batch.shares


@partial(jax.jit, donate_argnames=("model", "moments"))
def _step(model: Baseline, moments: Any, slope: Baseline) -> tuple[Baseline, Any]:
    changes, moments = OPTIMISER.update(slope, moments)
    return optax.apply_updates(model, changes), moments


@jax.jit
def _log_chances(model: Baseline, batch: Batch) -> Array:
    return jax.nn.log_softmax(logits(model, batch.views, batch.tokens))


def _width(lengths: NDArray[np.int64]) -> int:
    return int(WIDTHS[np.searchsorted(WIDTHS, lengths.max())])

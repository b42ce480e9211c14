"""The paper's four models of which dot a player selects (its section 5.2)."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon.baseline_results import Kind
from lingodroids.dialogue.onecommon.gru import Gru, last_state
from lingodroids.dialogue.onecommon.task import DOTS

UNITS = 128
INITIAL_RANGE = 0.01
PADDING = 0
PAIRS = np.array(list(combinations(range(DOTS), 2)))


class Layer(NamedTuple):
    weights: Array
    bias: Array

    def __call__(self, inputs: Array) -> Array:
        return inputs @ self.weights + self.bias


class Listener(NamedTuple):
    embedding: Array
    forwards: Gru
    backwards: Gru


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Baseline:
    kind: Kind = field(metadata={"static": True})
    relation: Layer | None
    context: Layer
    listener: Listener | None
    selection: Layer
    readout: Layer


def newborn(kind: Kind, words: int, rng: np.random.Generator) -> Baseline:
    def uniform(*shape: int, limit: float = INITIAL_RANGE) -> Any:
        return rng.uniform(-limit, limit, shape).astype(np.float32)

    def layer(inputs: int, outputs: int = UNITS, *, wide: bool = False) -> Layer:
        limit = inputs**-0.5 if wide else INITIAL_RANGE  # wide is PyTorch's default
        return Layer(uniform(inputs, outputs, limit=limit), uniform(outputs, limit=limit))

    def gru() -> Gru:
        square = 3, UNITS, UNITS
        of_input, bias, of_state = (tuple(uniform(*each)) for each in (square, square[:2], square))
        return Gru(of_input, bias, of_state, uniform(UNITS))

    return Baseline(
        kind=kind,
        relation=layer(2 * 4, wide=kind.as_released) if kind.relations else None,
        context=layer(4 * DOTS + UNITS * kind.relations),
        listener=Listener(uniform(words, UNITS), gru(), gru()) if kind.dialogue else None,
        selection=layer(3 * UNITS if kind.dialogue else UNITS, wide=kind.as_released),
        readout=layer(UNITS, DOTS),
    )


def draw_noise(rng: np.random.Generator, time: int, lines: int) -> NDArray[np.uint32]:
    """At the paper's rate of one half, dropout takes one random bit for each unit."""
    return rng.integers(2**32, size=(4 + len(PAIRS) + time, lines, UNITS // 32), dtype=np.uint32)


def logits(model: Baseline, views: Array, tokens: Array, noise: Array | None = None) -> Array:
    """Views are (line, dot, 4); tokens (time, line), padded in front. Noise turns dropout on."""

    def dropped(units: Array, rows: int | slice) -> Array:
        if noise is None:
            return units
        kept = (noise[rows][..., None] >> jnp.arange(32, dtype=jnp.uint32)) & 1
        return 2 * units * kept.reshape(units.shape)

    context = views.reshape(len(views), -1)
    if model.relation:
        pairs = jnp.tanh(model.relation(views[:, PAIRS].reshape(len(views), len(PAIRS), -1)))
        if model.kind.as_released:  # sums neighbouring units, and so keeps the pairs apart
            relations = pairs.reshape(len(views), UNITS, len(PAIRS)).sum(axis=2)
        else:
            relations = dropped(pairs.swapaxes(0, 1), slice(4, 4 + len(PAIRS))).sum(axis=0)
        context = jnp.concatenate([context, relations], axis=1)
    parts = [jnp.tanh(model.context(context))]
    if listener := model.listener:
        words = dropped(listener.embedding[tokens], slice(4 + len(PAIRS), None))
        padding = tokens == PADDING
        # The "last output of the bi-GRU", as in the authors' code: there, the backward
        # direction has read one token.
        parts.append(last_state(listener.forwards, words, padding))
        parts.append(last_state(listener.backwards, words[-1:], padding[-1:]))
    joined = jnp.concatenate([dropped(part, row) for row, part in enumerate(parts)], axis=1)
    if model.kind.as_released:
        return model.readout(jnp.tanh(model.selection(joined)))
    # The paper names no activation. From its small weights, tanh never relates words to dots.
    activation = jax.nn.relu if model.kind.dialogue else jnp.tanh
    return model.readout(dropped(activation(model.selection(joined)), 3))

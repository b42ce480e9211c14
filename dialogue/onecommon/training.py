"""Training one network of the reader."""

import statistics
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from lingodroids.dialogue.onecommon import sight
from lingodroids.dialogue.onecommon.layers import Layers, Weights, newborn
from lingodroids.dialogue.onecommon.lessons import UNLABELLED, Course, Labels
from lingodroids.dialogue.onecommon.network import NEIGHBOURS, Talk, neighbours_of, read
from lingodroids.dialogue.onecommon.readings import GROUPS
from lingodroids.dialogue.onecommon.words import END_OF_TURN, SELECTION
from lingodroids.seeds import stream

RATE, DECAY, CLIP = 0.008, 0.1, 5.0
GAMES = 32  # about as many as a batch has


def loss(weights: Weights, talk: Talk, labels: Labels, key: Array) -> Array:
    logits = read(Layers(weights, key), talk, len(weights["words"]), labels.edges[..., 1] == 1)

    def at_slots(values: Array) -> Array:
        return jnp.take_along_axis(values, logits.slots[:, None], 2)

    tokens = at_slots(talk.tokens[:, None])
    last, ends_turn = tokens == SELECTION, tokens == END_OF_TURN
    rounds = jnp.arange(1, len(logits.referents) + 1)[:, None, None, None]
    selection = _choice(logits.selection, labels.selection[..., None])
    shared = _yes_or_no(logits.shared, labels.shared[:, :, None]).sum(-1)
    parts = (
        selection * (last + 0.1 * ends_turn),
        0.5 * _choice(logits.referents, at_slots(labels.referents)) * rounds / rounds.sum(),
        0.2 * _misguess(logits.guesses, talk.views, at_slots(labels.referents)),
        0.1 * shared * ends_turn,
        0.2 * _choice(logits.answer, at_slots(labels.answer)),
        0.3 * _yes_or_no(logits.edges, labels.edges),
        0.2 * _yes_or_no(logits.closing, labels.closing),
    )
    return jnp.array([part.sum() for part in parts]).sum() / GAMES


def _misguess(guesses: Array, views: Array, referents: Array) -> Array:
    """Looks alone pick out most referents, so relations need a lesson of their own."""
    meant = jax.nn.one_hot(referents, len(GROUPS)) @ (GROUPS / GROUPS.sum(1, keepdims=True).clip(1))
    beside = jnp.einsum("bplj,knl->bpknj", meant, neighbours_of(meant.shape[2]))
    plain = jax.vmap(jax.vmap(sight.pairs))(views)[..., : sight.PLAIN] / 1.5
    truth = jnp.einsum("bpki,bpijf,bpknj->bpknf", meant, plain, beside)
    both = meant.sum(-1, keepdims=True) * beside.sum(-1)
    weights: Array = both * (NEIGHBOURS != 0) / np.abs(NEIGHBOURS).clip(1)
    return ((guesses[:, None] - truth) ** 2).sum(-1) * weights


def _choice(logits: Array, labels: Array) -> Array:
    """UNLABELLED matches no class, and so costs nothing."""
    return -(jax.nn.log_softmax(logits) * jax.nn.one_hot(labels, logits.shape[-1])).sum(-1)


def _yes_or_no(logits: Array, labels: Array) -> Array:
    return (jax.nn.softplus(logits) - labels * logits) * (labels != UNLABELLED)


def _optimiser(steps: int) -> Any:
    """Muon for the matrices, which learns in fewer epochs here than Adam, and Adam for the rest."""

    def matrices(weights: Weights) -> dict[str, Any]:
        is_wide = {
            name: sum(n >= 16 for n in getattr(w, "shape", ())) for name, w in weights.items()
        }
        axes = optax.contrib.MuonDimensionNumbers(0, 1)
        return {name: axes if is_wide[name] == 2 and name != "words" else None for name in weights}

    warm = steps // 30 + 1
    ramps = optax.linear_schedule(0, RATE, warm), optax.linear_schedule(RATE, 0, steps - warm)
    muon = optax.contrib.muon(
        optax.join_schedules(ramps, [warm]),
        beta=0.9,
        weight_decay=DECAY,
        adam_b2=0.98,
        adam_weight_decay=DECAY,
        consistent_rms=0.2,
        muon_weight_dimension_numbers=matrices,
    )
    return optax.chain(optax.clip_by_global_norm(CLIP), muon)


class Trainer:
    """Compiles once, however many networks it trains."""

    def __init__(self, course: Course, epochs: int) -> None:
        self._course, self._epochs = course, epochs
        self._optimiser = _optimiser(epochs * len(course))
        self._slope = jax.jit(jax.value_and_grad(loss))
        self._descend = jax.jit(self._descended)

    def train(self, seed: int) -> Iterator[tuple[Weights, float]]:
        """After each batch: the weights, and the epoch's mean loss so far."""
        rng, words = stream(seed, "reader"), len(self._course.vocabulary.words)
        talk, _ = next(self._course.epoch(rng))
        weights = newborn(lambda net: read(net, talk, words), rng)
        state = self._optimiser.init(weights)
        for _ in range(self._epochs):
            losses = []
            for talk, labels in self._course.epoch(rng):
                key = jax.random.key(rng.integers(2**31))
                value, slope = self._slope(weights, talk, labels, key)
                weights, state = self._descend(weights, state, slope)
                losses.append(float(value))
                yield weights, statistics.fmean(losses)

    def _descended(self, weights: Weights, state: Any, slope: Weights) -> tuple[Weights, Any]:
        change, state = self._optimiser.update(slope, state, weights)
        return optax.apply_updates(weights, change), state

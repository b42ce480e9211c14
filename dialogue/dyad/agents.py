"""The child and the caregiver: their weights, and what each does in a round."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from lingodroids.dialogue.dyad import lstm
from lingodroids.dialogue.dyad.lstm import Memory
from lingodroids.dialogue.dyad.needs import Floats
from lingodroids.dialogue.dyad.settings import Agents, Task

SILENCE = -1


class Weights(NamedTuple):
    embedding: Array  # (token, width): the other's words, then its own, then the child's start
    inputs: Array  # (gate, width and then senses)
    recurrent: Array  # (gate, unit)
    biases: Array  # (2, gate): a PyTorch cell has two, so that their sum learns twice as fast
    readout: Array  # (words and then actions, unit)
    readout_bias: Array


class Pair(NamedTuple):
    child: Weights
    caregiver: Weights


class Choice(NamedTuple):
    value: Array
    log_chance: Array
    entropy: Array


def xavier(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    return rng.normal(0, np.sqrt(2 / (rows + columns)), (rows, columns)).astype(np.float32)


def newborn(task: Task, agents: Agents, rng: np.random.Generator) -> Pair:
    """Xavier weights, but for the child's cell, which the authors left at PyTorch's defaults."""
    units, width, gates = agents.hidden, agents.embedding, 4 * agents.hidden
    words, outputs = task.child_words + task.caregiver_words, task.caregiver_words + task.needs + 1

    def uniform(*shape: int) -> Floats:
        return np.asarray(rng.uniform(-1, 1, shape) / np.sqrt(units), np.float32)

    child = (
        xavier(rng, words + 1, width),
        uniform(gates, width + task.needs),
        uniform(gates, units),
        uniform(2, gates),
        xavier(rng, task.child_words, units),
        np.zeros(task.child_words, np.float32),
    )
    caregiver = (
        xavier(rng, words, width),
        xavier(rng, gates, width),
        xavier(rng, gates, units),
        np.zeros((2, gates), np.float32),
        xavier(rng, outputs, units),
        np.zeros(outputs, np.float32),
    )
    return Pair(Weights(*jax.device_put(child)), Weights(*jax.device_put(caregiver)))


class Agent:
    def __init__(self, weights: Weights, task: Task, agents: Agents) -> None:
        self._weights, self._task, self._agents = weights, task, agents
        # Each token's whole effect on the gates, worked out once and not at every step.
        of_words, of_senses = jnp.split(weights.inputs, [agents.embedding], axis=1)
        of_tokens = of_words @ weights.embedding.T + weights.biases.sum(axis=0)[:, None]
        self._matrix = lstm.gate_matrix(weights.recurrent, of_tokens, of_senses)

    def _listen(self, memory: Memory, token: Array, *senses: Array) -> Memory:
        tokens = jax.nn.one_hot(token, len(self._weights.embedding), axis=0)
        return lstm.step(self._matrix, memory, jnp.concatenate([tokens, *senses]))

    def _scores(self, memory: Memory) -> Array:
        return self._weights.readout @ memory.hidden + self._weights.readout_bias[:, None]


class Child(Agent):
    def turn(
        self, memory: Memory, heard: Array, levels: Array, die: Array, speaks: bool
    ) -> tuple[Memory, Choice]:
        """Feel the needs, hear the caregiver's last word or SILENCE, and perhaps speak."""
        theirs, start = self._task.caregiver_words, len(self._weights.embedding) - 1
        felt = levels if self._agents.senses == "raw" else log_scaled(levels)
        memory = self._listen(memory, jnp.where(heard == SILENCE, start, heard), felt)
        if not speaks:
            return memory, _forced(SILENCE, len(die))
        word = _choose(self._scores(memory), die)
        return self._listen(memory, theirs + word.value, felt), word


class Caregiver(Agent):
    def turn(
        self, memory: Memory, heard: Array | None, dice: Array
    ) -> tuple[Memory, Choice, Choice]:
        """Hear the child's word, if it spoke, and choose a word and an action."""
        if heard is not None:
            memory = self._listen(memory, heard)
        for_words, for_actions = jnp.split(self._scores(memory), [self._task.caregiver_words])
        word, action = _choose(for_words, dice[0]), _choose(for_actions, dice[1])
        return self._listen(memory, self._task.child_words + word.value), word, action


def blank(agents: Agents, episodes: int) -> Memory:
    return Memory(*[jnp.zeros((agents.hidden, episodes))] * 2)


def log_scaled(levels: Array) -> Array:
    """Brings the usual levels, from -1 to -500, within about 2 of zero."""
    return (jnp.log1p(-levels) - 3) / 1.5


def _choose(scores: Array, die: Array) -> Choice:
    if len(scores) == 1:
        return _forced(0, scores.shape[1])
    logs = jax.nn.log_softmax(scores, axis=0)
    chances = jnp.exp(logs)
    value = (jnp.matmul(np.tri(len(scores) - 1, len(scores)), chances) <= die).sum(axis=0)
    chosen = jnp.where(np.arange(len(scores))[:, None] == value, logs, 0).sum(axis=0)
    return Choice(value, chosen, -(chances * logs).sum(axis=0))


def _forced(value: int, episodes: int) -> Choice:
    return Choice(jnp.full(episodes, value), jnp.zeros(episodes), jnp.zeros(episodes))

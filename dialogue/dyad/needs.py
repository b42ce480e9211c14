"""The child's needs: how they grow, what they cost, and all the chance in an episode.

Here and in the agents, an array's last axis is the episode, so that vector units run along it.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from numpy.typing import NDArray

from lingodroids.dialogue.dyad.settings import Task
from lingodroids.seeds import stream

# The paper gives the first four, and its authors' code the rest.
SLOWEST_TAU, FASTEST_TAU = 3.5, 5.5
RESET = -1.0
DISCOUNT = 0.5
OPTIMUM = -4.0
WORST_START = -200.0
PLOTTED_SCALE = 100.0

Floats = NDArray[np.float32]


class Fortune(NamedTuple):
    """The chance on the child's side."""

    start: Floats  # (need, episode)
    shocks: Floats  # (round, need, episode): the new level, or NaN where there is no shock
    dice: Floats  # (round, episode), to choose its word


class Chance(NamedTuple):
    child: Fortune
    caregiver: Floats  # (round, 2, episode), to choose its word and its action


def child_chance(task: Task, episodes: int, seed: int, name: str) -> Fortune:
    rng = stream(seed, name, "child")
    start = WORST_START * rng.random((task.needs, episodes), np.float32)
    dice = rng.random((task.rounds, episodes), np.float32)
    shocks = np.full((task.rounds, *start.shape), np.nan, np.float32)
    if task.shocks:
        struck = rng.random(shocks.shape, np.float32) < task.shocks
        shocks[struck] = WORST_START * rng.random(struck.sum())
    return Fortune(start, shocks, dice)


def caregiver_chance(task: Task, episodes: int, seed: int, name: str) -> Floats:
    return stream(seed, name, "caregiver").random((task.rounds, 2, episodes), np.float32)


def chance(task: Task, episodes: int, seed: int, name: str) -> Chance:
    return Chance(
        child_chance(task, episodes, seed, name), caregiver_chance(task, episodes, seed, name)
    )


def grown(levels: Array) -> Array:
    return levels * np.log(np.linspace(SLOWEST_TAU, FASTEST_TAU, len(levels)))[:, None]


def advance(levels: Array, action: Array, shocks: Array | Floats) -> Array:
    """The paper's Equation 1, and then the shocks. Action n meets need n, and 0 meets none."""
    is_met = np.arange(1, len(levels) + 1)[:, None] == action
    return jnp.where(jnp.isnan(shocks), jnp.where(is_met, RESET, grown(levels)), shocks)


def returns(levels: Array) -> Array:
    """The discounted return from each time point on, for levels of (time, need, episode)."""

    def add(later: Array, reward: Array) -> tuple[Array, Array]:
        return (reward + DISCOUNT * later,) * 2

    rewards = -jnp.square(levels - OPTIMUM).sum(axis=1)
    return lax.scan(add, jnp.zeros_like(rewards[0]), rewards, reverse=True)[1]


def total_return(levels: Array) -> Array:
    """Each episode's return, on the scale of the paper's Figure 3."""
    return returns(levels).mean(axis=0) / PLOTTED_SCALE

"""A trained pair in fresh episodes, beside two caregivers that never learn."""

from functools import partial
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from lingodroids.dialogue.dyad.agents import SILENCE, Pair
from lingodroids.dialogue.dyad.episodes import Episodes, play
from lingodroids.dialogue.dyad.messages import EpisodePlayed
from lingodroids.dialogue.dyad.needs import (
    OPTIMUM,
    Chance,
    Fortune,
    advance,
    chance,
    grown,
    total_return,
)
from lingodroids.dialogue.dyad.relations import relations, shares, strength
from lingodroids.dialogue.dyad.results import Behaviour, Summary
from lingodroids.dialogue.dyad.settings import Agents, Task
from lingodroids.dialogue.dyad.training import Training

BATCHES, BATCH = 50, 128
SMOOTHING = 100  # epochs, in the paper's Figure 3


def evaluate(training: Training) -> tuple[Summary, Behaviour]:
    settings, pair = training.trained
    task = settings.task
    luck = chance(task, BATCHES * BATCH, settings.seed, "evaluation")
    played, totals = jax.device_get(_trial(pair, luck, task, settings.agents))
    ours, blind, informed = np.median(totals.reshape(3, BATCHES, BATCH).mean(axis=2), axis=1)
    actions = played.actions
    summary = Summary(
        recipe=settings.recipe,
        seed=settings.seed,
        epochs=training.epoch,
        median_return=float(ours),
        mean_return=float(totals[0].mean()),
        blind_return=float(blind),
        informed_return=float(informed),
        final_training_return=float(training.returns[-SMOOTHING:].mean()),
        relations=relations(played.child_words, played.caregiver_words, actions, task.speaks_every),
        cpu_s=float(training.cpu_s.max()),
    )
    example = EpisodePlayed(
        0,
        played.levels[..., 0].tolist(),
        [None if word == SILENCE else word for word in played.child_words[:, 0].tolist()],
        played.caregiver_words[:, 0].tolist(),
        actions[:, 0].tolist(),
        float(totals[0, 0]),
    )
    return summary, Behaviour(
        even_actions=shares(actions[::2], task.needs + 1).tolist(),
        odd_actions=shares(actions[1::2], task.needs + 1).tolist(),
        action_given_last=[strength(action, last) for last, action in pairwise(actions)],
        example=example,
    )


def reference_returns(fortune: Fortune, is_informed: bool | Array) -> Array:
    """Blind, a caregiver takes the needs in turn, fastest first. Informed, it meets the worst."""
    needs, rounds = len(fortune.start), len(fortune.shocks)

    def one_round(levels: Array, now: tuple[Array, Array]) -> tuple[Array, Array]:
        in_turn, shocks = now
        worst = 1 + jnp.abs(grown(levels) - OPTIMUM).argmax(axis=0)
        return (advance(levels, jnp.where(is_informed, worst, in_turn), shocks),) * 2

    start, turns = jnp.asarray(fortune.start), needs - jnp.arange(rounds) % needs
    later = lax.scan(one_round, start, (turns, jnp.asarray(fortune.shocks)))[1]
    return total_return(jnp.concatenate([start[None], later]))


@partial(jax.jit, static_argnames=("task", "agents"))
def _trial(pair: Pair, luck: Chance, task: Task, agents: Agents) -> tuple[Episodes, Array]:
    played = play(pair, task, agents, luck)
    references = lax.map(partial(reference_returns, luck.child), jnp.array([False, True]))
    return played, jnp.vstack([total_return(played.levels), references])

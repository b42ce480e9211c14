"""REINFORCE: one batch of episodes, and one update."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array, lax

from lingodroids.dialogue.dyad.agents import Pair, log_scaled, newborn, xavier
from lingodroids.dialogue.dyad.episodes import Episodes, play
from lingodroids.dialogue.dyad.needs import Chance, returns, total_return
from lingodroids.dialogue.dyad.settings import Agents, DyadSettings, Learning, Task
from lingodroids.seeds import stream

CHUNK = 128  # episodes whose gradient a processor works out in its cache
CLIP = 5.0  # the authors' limit on each entry of the gradient
MAX_NORM = 0.1
CRITIC_UNITS = 32
USUAL_LOG_COST, LOG_COST_SPREAD = 8.0, 2.0  # roughly, so that the critic's outputs are near 1
NEGLIGIBLE_COST = 100.0


class Critic(NamedTuple):
    """Guesses the log of the cost to come from the true levels. Only training has it."""

    of_levels: Array  # (unit, need)
    of_rounds: Array  # (round, unit)
    readout: Array  # (1, unit)


class Model(NamedTuple):
    pair: Pair
    critic: Critic


class Learner(NamedTuple):
    model: Model
    optimiser: Any


def newborn_model(settings: DyadSettings) -> Model:
    task, rng = settings.task, stream(settings.seed, "weights")
    pair = newborn(task, settings.agents, rng)
    shapes = (CRITIC_UNITS, task.needs), (task.rounds, CRITIC_UNITS), (1, CRITIC_UNITS)
    return Model(pair, Critic(*jax.device_put([xavier(rng, *shape) for shape in shapes])))


def beginner(settings: DyadSettings) -> Learner:
    model = newborn_model(settings)
    return Learner(model, _begin(model, settings.learning))


@partial(jax.jit, static_argnames="learning")
def _begin(model: Model, learning: Learning) -> Any:
    return _optimiser(learning).init(model)


@partial(jax.jit, static_argnames=("task", "agents", "learning"))
def learn(
    learner: Learner, chance: Chance, epoch: int, task: Task, agents: Agents, learning: Learning
) -> tuple[Learner, Array]:
    """The learner after one epoch, and the batch's mean total return."""
    slope, achieved = gradient(learner.model, chance, epoch, task, agents, learning)
    changes, optimiser = _optimiser(learning).update(slope, learner.optimiser, learner.model)
    return Learner(optax.apply_updates(learner.model, changes), optimiser), achieved


@partial(jax.jit, static_argnames=("task", "agents", "learning"))
def gradient(
    model: Model, chance: Chance, epoch: int, task: Task, agents: Agents, learning: Learning
) -> tuple[Model, Array]:
    def loss(model: Model, chance: Chance, counts: Array) -> tuple[Array, Array]:
        played = play(model.pair, task, agents, chance)
        if learning.credit == "return":
            losses = -played.log_chance * returns(played.levels)[:-1]
        else:
            losses = _advantage_losses(model.critic, played)
        losses -= learning.entropy * (1 - epoch / learning.epochs) * played.entropy
        losses *= np.where(np.arange(task.rounds) <= task.needs, learning.opening, 1)[:, None]
        scale = 1 if learning.credit == "return" else losses.size
        return (counts * losses).sum() / scale, counts @ total_return(played.levels)

    def add(total: Model, chunk: tuple[Chance, Array]) -> tuple[Model, Array]:
        slope, achieved = jax.grad(loss, has_aux=True)(model, *chunk)
        return jax.tree.map(jnp.add, total, slope), achieved

    # Advantages compare a whole batch, and a GPU wants it whole too.
    is_whole = learning.credit == "advantage" or jax.default_backend() != "cpu"
    size = learning.batch if is_whole else min(CHUNK, learning.batch)
    # The last chunk is filled up with episodes that do not count.
    slots = np.arange(-(-learning.batch // size) * size).reshape(-1, size)
    chunks = jax.tree.map(
        lambda each: jnp.moveaxis(each[..., slots % learning.batch], -2, 0), chance
    )
    counts = jnp.asarray(slots < learning.batch, jnp.float32)
    slope, achieved = lax.scan(add, jax.tree.map(jnp.zeros_like, model), (chunks, counts))
    return slope, achieved.sum() / learning.batch


def _advantage_losses(critic: Critic, played: Episodes) -> Array:
    # Costs span twelve orders of magnitude. In logs, no one episode drowns the batch.
    cost = jnp.log(NEGLIGIBLE_COST - returns(played.levels)[1:])
    features = critic.of_levels @ log_scaled(played.levels[:-1]) + critic.of_rounds[..., None]
    error = cost - USUAL_LOG_COST - LOG_COST_SPREAD * (critic.readout @ jax.nn.relu(features))[:, 0]
    surprise = lax.stop_gradient(error - error.mean(axis=1, keepdims=True))
    surprise /= surprise.std(axis=1, keepdims=True) + 1e-3
    return surprise * played.log_chance + error**2


def _optimiser(learning: Learning) -> Any:
    rate = optax.linear_schedule(
        learning.rate, learning.rate * learning.final_rate, learning.epochs
    )
    clip = optax.clip(CLIP) if learning.clip == "entries" else optax.clip_by_global_norm(MAX_NORM)
    return optax.chain(
        clip, optax.adamw(rate, b2=learning.beta2, weight_decay=learning.weight_decay)
    )

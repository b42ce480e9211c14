"""One LSTM step: a product and a tanh forward, and two products back.

The gradient is written out, since the automatic one stores and reloads twice as much.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array


class Memory(NamedTuple):
    hidden: Array  # (unit, episode)
    cell: Array


def gate_matrix(recurrent: Array, *inputs: Array) -> Array:
    """Join weights whose rows are the input, forget, candidate and output gates."""
    # sigmoid(x) = (1 + tanh(x / 2)) / 2, so that one tanh serves all four.
    scale = jnp.repeat(jnp.array([0.5, 0.5, 1.0, 0.5]), recurrent.shape[1])[:, None]
    return scale * jnp.concatenate([recurrent, *inputs], axis=1)


def _forward(matrix: Array, memory: Memory, inputs: Array) -> tuple[Memory, tuple[Array, ...]]:
    heard = jnp.concatenate([memory.hidden, inputs])
    gates = jnp.tanh(matrix @ heard)
    admit, keep, candidate, show = jnp.split(gates, 4)
    cell = _sigmoid(keep) * memory.cell + _sigmoid(admit) * candidate
    squashed = jnp.tanh(cell)
    return Memory(_sigmoid(show) * squashed, cell), (matrix, heard, gates, memory.cell, squashed)


def _backward(saved: tuple[Array, ...], slope: Memory) -> tuple[Array, Memory, None]:
    matrix, heard, gates, old_cell, squashed = saved
    admit, keep, candidate, show = jnp.split(gates, 4)
    cell = slope.cell + slope.hidden * _sigmoid(show) * (1 - squashed**2)
    sums = jnp.concatenate(
        [
            cell * candidate * 0.5 * (1 - admit**2),
            cell * old_cell * 0.5 * (1 - keep**2),
            cell * _sigmoid(admit) * (1 - candidate**2),
            slope.hidden * squashed * 0.5 * (1 - show**2),
        ]
    )
    hidden = matrix[:, : len(cell)].T @ sums
    return sums @ heard.T, Memory(hidden, cell * _sigmoid(keep)), None


def _sigmoid(tanh_of_half: Array) -> Array:
    return 0.5 + 0.5 * tanh_of_half


@jax.custom_vjp
def step(matrix: Array, memory: Memory, inputs: Array) -> Memory:
    """The inputs are words and needs, which no weight moves smoothly: they get no gradient."""
    return _forward(matrix, memory, inputs)[0]


step.defvjp(_forward, _backward)

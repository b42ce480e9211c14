"""A GRU's last state over a batch of sequences.

The gradient is written out, so that only what must be done step by step is inside the loops.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

SHUT = 1e4  # added to the update gate, which then keeps the state exactly

Three = tuple[Array, ...]  # the reset gate's, the update gate's and the candidate's


class Gru(NamedTuple):
    of_input: Three
    input_bias: Three
    of_state: Three
    candidate_bias: Array  # the one of the state's three biases that the input's cannot stand for


def last_state(gru: Gru, inputs: Array, padding: Array) -> Array:
    """Inputs are (time, sequence, unit). Where `padding` is set, an input is passed over."""
    flat = inputs.reshape(padding.size, -1)
    reset, update, candidate = (
        (flat @ weights).reshape(*padding.shape, -1) + bias
        for weights, bias in zip(gru.of_input, gru.input_bias, strict=True)
    )
    driven = reset, update + SHUT * padding[..., None], candidate
    return _recur(gru.of_state, gru.candidate_bias, driven)


def _forward(of_state: Three, bias: Array, driven: Three) -> tuple[Array, tuple[Three, Three]]:
    matrix = jnp.concatenate(of_state, axis=1)

    def step(state: Array, drive: Three) -> tuple[Array, Three]:
        to_reset, to_update, recalled = jnp.split(state @ matrix, 3, axis=1)
        reset, update = _sigmoid(drive[0] + to_reset), _sigmoid(drive[1] + to_update)
        recalled = reset * (recalled + bias)
        candidate = jnp.tanh(drive[2] + recalled)
        return candidate + update * (state - candidate), (state, reset, update, recalled, candidate)

    last, history = lax.scan(step, jnp.zeros_like(driven[0][0]), driven)
    return last, (of_state, history)


def _backward(saved: tuple[Three, Three], slope: Array) -> tuple[Three, Array, Three]:
    of_state, (states, *history) = saved
    back = jnp.concatenate(of_state, axis=1).T

    def step(slope: Array, moment: Three) -> tuple[Array, Three]:
        state, reset, update, recalled, candidate = moment
        by_candidate = slope * (1 - update) * (1 - candidate**2)
        by_reset = by_candidate * recalled * (1 - reset)
        by_update = slope * (state - candidate) * update * (1 - update)
        sums = by_reset, by_update, by_candidate * reset
        return jnp.concatenate(sums, axis=1) @ back + slope * update, (*sums, by_candidate)

    _, slopes = lax.scan(step, slope, (states, *history), reverse=True)
    *sums, by_candidate = slopes
    flat = states.reshape(-1, states.shape[-1])
    by_weights = tuple(flat.T @ each.reshape(flat.shape) for each in sums)
    return by_weights, sums[2].sum(axis=(0, 1)), (sums[0], sums[1], by_candidate)


def _sigmoid(x: Array) -> Array:
    return 0.5 + 0.5 * jnp.tanh(0.5 * x)


@jax.custom_vjp
def _recur(of_state: Three, bias: Array, driven: Three) -> Array:
    return _forward(of_state, bias, driven)[0]


_recur.defvjp(_forward, _backward)

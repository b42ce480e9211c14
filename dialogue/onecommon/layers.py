"""Layers that name their weights where they use them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

Weights = dict[str, Array]
Two = tuple[Array, Array]


@dataclass
class Layers:
    weights: Weights | None  # without any, a pass only notes what it would need
    key: Array | None = None  # dropout's, in training
    needed: dict[str, tuple[tuple[int, ...], float]] = field(default_factory=dict)

    def weight(self, name: str, shape: tuple[int, ...], spread: float) -> Array:
        self.needed[name] = shape, spread
        return jnp.zeros(shape) if self.weights is None else self.weights[name]

    def linear(self, name: str, inputs: Array, width: int, gain: float = 1) -> Array:
        fan_in = inputs.shape[-1]
        matrix = self.weight(name, (fan_in, width), gain / math.sqrt(fan_in))
        flat = inputs.reshape(-1, fan_in) @ matrix + self.weight(f"{name}.bias", (width,), 0)
        return flat.reshape(*inputs.shape[:-1], width)

    def mlp(self, name: str, inputs: Array, hidden: int, width: int, gain: float = 1) -> Array:
        inner = jax.nn.relu(self.linear(f"{name}.in", inputs, hidden))
        return self.linear(f"{name}.out", inner, width, gain)

    def drop(self, values: Array, rate: float) -> Array:
        """A dialogue loses the same units all along its second axis."""
        if self.key is None:
            return values
        self.key, key = jax.random.split(self.key)
        shape = len(values), *(1,) * (values.ndim - 2), values.shape[-1]
        return values * jax.random.bernoulli(key, 1 - rate, shape) / (1 - rate)

    def lstm(self, name: str, inputs: Array, carries: Array, width: int, reverse: bool) -> Array:
        """Over (time, dialogue, unit). It forgets all before a step where `carries` is 0."""
        recurrent = self.weight(f"{name}.recurrent", (width, 4 * width), 0.5 / math.sqrt(width))

        def step(memory: Two, now: Two) -> tuple[Two, Array]:
            heard, carry = now
            hidden, cell = (carry * each for each in memory)
            admit, keep, candidate, show = jnp.split(jnp.tanh(heard + hidden @ recurrent), 4, 1)
            cell = (1 + keep) / 2 * cell + (1 + admit) / 2 * candidate
            hidden = (1 + show) / 2 * jnp.tanh(cell)
            return (hidden, cell), hidden

        heard = self.linear(name, inputs, 4 * width) + np.repeat([0, 0.7, 0, 0], width)
        blank = jnp.zeros((inputs.shape[1], width))
        return jax.lax.scan(step, (blank, blank), (heard, carries[..., None]), reverse=reverse)[1]


def shapes(network: Callable[[Layers], object]) -> dict[str, tuple[tuple[int, ...], float]]:
    """Each weight's shape, and the spread that it starts with."""
    layers = Layers(None)
    jax.eval_shape(lambda: network(layers))
    return layers.needed


def newborn(network: Callable[[Layers], object], rng: np.random.Generator) -> Weights:
    return {
        name: jnp.asarray(rng.normal(0, spread, shape), jnp.float32)
        for name, (shape, spread) in shapes(network).items()
    }


def standardised(values: Array) -> Array:
    return values * jax.lax.rsqrt((values**2).mean(-1, keepdims=True) + 1e-5)

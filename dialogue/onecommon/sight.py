"""What there is to see in a view: the features of each dot, each pair and each group."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from lingodroids.dialogue.onecommon.readings import GROUPS
from lingodroids.dialogue.onecommon.task import DOTS

PLAIN = 8  # of a pair's features come first: those that people put into words


def features(view: Array) -> tuple[Array, Array, Array]:
    return _dots(view), pairs(view), _groups(view)


def _dots(view: Array) -> Array:
    """(dot, feature): as it is, and as it ranks among the others."""
    difference = view[:, None] - view[None]
    rank = jnp.sign(difference).sum(1) / (DOTS - 1)
    nearest = jnp.sort(_distances(view), axis=1)[:, 1:3]
    from_middle = jnp.linalg.norm(view[:, :2], axis=1, keepdims=True)
    extremes = jnp.exp(-5 * difference.max(1)), jnp.exp(5 * difference.min(1))
    return jnp.concatenate([1.5 * view, rank, *extremes, 3 * nearest - 1.5, 3 * from_middle - 2], 1)


def pairs(view: Array) -> Array:
    """(dot, other dot, feature): where and how the dot is, seen from the other."""
    difference = view[:, None] - view[None]
    distance = _distances(view)[..., None]
    direction = difference[..., :2] / jnp.maximum(distance, 1e-3)
    looks = jnp.tanh(difference[..., 2:] * jnp.array([3.0, 4.0]))
    nearer = (distance[:, None, :, 0] < distance).sum(2)  # 1 for a dot's nearest neighbour
    closeness = jnp.stack([nearer, nearer.T], -1) + 1e-3
    same = jnp.eye(DOTS)[..., None]
    alike, near = (1 - same) * (1 - jnp.abs(looks)), (1 - same) * jnp.exp(-2 * distance)
    plain = [direction, looks, alike, 2 * near, same]
    finer = [difference, jnp.abs(difference), jnp.abs(direction) - 0.6, distance - 0.8]
    return 1.5 * jnp.concatenate([*plain, *finer, jnp.minimum(1 / closeness, 1)], -1)


def _groups(view: Array) -> Array:
    """(group, feature): its number, its looks, its shape and how far it stands from the rest."""
    count = GROUPS.sum(1)
    share = jnp.asarray(GROUPS / np.maximum(count, 1)[:, None])
    mean = share @ view
    spread = jnp.sqrt(jnp.maximum(share @ view**2 - mean**2, 0))
    slant = share @ (view[:, 0] * view[:, 1]) - mean[:, 0] * mean[:, 1]
    across, down = spread[:, 0] ** 2, spread[:, 1] ** 2
    total = across + down + 1e-4
    stretch = jnp.hypot(across - down, 2 * slant)
    length, width = jnp.sqrt(total + stretch), jnp.sqrt(jnp.maximum(total - stretch, 0))
    outward = GROUPS[:, :, None] * (1 - GROUPS[:, None])
    apart = jnp.where(outward, _distances(view), 1).min((1, 2))
    shape = [3 * length - 1, 6 * width, 2 * width / length, 4 * apart - 1.5]
    shape += [(across - down) / total, 2 * slant / total]
    number = 2 * jax.nn.one_hot(count.astype(int), DOTS + 1)
    return jnp.concatenate([number, 2 * mean, 4 * spread - 1, jnp.stack(shape, 1)], 1)


def _distances(view: Array) -> Array:
    return jnp.asarray(jnp.linalg.norm(view[:, None, :2] - view[None, :, :2], axis=-1))

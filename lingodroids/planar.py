"""Plane geometry for kernels, which cannot take a `Pose`."""

import math

import numpy as np

from lingodroids.geometry import Floats
from lingodroids.kernels import inlined


@inlined
def then(x: float, y: float, heading: float, step: Floats) -> tuple[float, float, float]:
    """As `Pose.then`, with the heading left unwrapped."""
    cos, sin = math.cos(heading), math.sin(heading)
    return x + cos * step[0] - sin * step[1], y + sin * step[0] + cos * step[1], heading + step[2]


@inlined
def fan(first: float, step: float, count: int) -> tuple[Floats, Floats]:
    """The cosines and sines of evenly spaced angles, each turned from the one before."""
    cos, sin = np.empty(count), np.empty(count)
    x, y, step_cos, step_sin = math.cos(first), math.sin(first), math.cos(step), math.sin(step)
    for ray in range(count):
        cos[ray], sin[ray] = x, y
        x, y = x * step_cos - y * step_sin, y * step_cos + x * step_sin
    return cos, sin


@inlined
def bearing(x: float, y: float) -> float:
    """The angle of a vector, from 0 to 2 pi, to within 0.005: much quicker than atan2."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y), 1e-12)
    angle = ratio * (math.pi / 4 + 0.273 * (1 - ratio))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    angle = math.pi - angle if x < 0 else angle
    return math.tau - angle if y < 0 else angle

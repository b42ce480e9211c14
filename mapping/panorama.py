"""Comparing two panoramas: how far apart, and how far turned, the cameras were.

A panorama is cylindrical, with square pixels and the horizon in the middle. Its columns run
counter-clockwise from straight ahead.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from lingodroids.geometry import Floats, Pose
from lingodroids.kernels import kernel

Image = NDArray[np.uint8]

COLUMNS, ROWS = 90, 16
PIXEL = math.tau / COLUMNS
NEARNESSES = np.linspace(0.05, 1.65, 11, dtype=np.float32)  # 1/m: from 20 m to 0.6 m
USUAL_NEARNESS = 0.4
ITERATIONS = 8

_BEARINGS = (np.arange(COLUMNS) + 0.5) * PIXEL
_COS, _SIN = np.cos(_BEARINGS), np.sin(_BEARINGS)


def prepare(image: Image) -> Floats:
    """A small picture of local contrast, which changes little with the light."""
    small = cv2.resize(image, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
    brightness = np.log(small.astype(np.float32) + 20)
    contrast = _blur(brightness, 3, 1) - _blur(brightness, 15, 1)
    contrast /= np.abs(contrast) + 0.15  # so that one bright window cannot outvote the rest
    view: Floats = contrast / max(float(np.linalg.norm(contrast)), 1e-6)
    return view


def estimate_nearness(view: Floats, others: Sequence[tuple[Floats, Pose]]) -> Floats:
    """Each pixel's inverse distance, from views taken at known poses nearby."""
    costs = np.zeros((len(NEARNESSES), ROWS, COLUMNS), np.float32)
    for cost, nearness in zip(costs, NEARNESSES, strict=True):
        flat = np.full_like(view, nearness)
        for other, pose in others:
            cost += _blur((_warp(other, flat, *pose) - view) ** 2, 5, 3) * view.size
    costs += 0.02 * (NEARNESSES[:, None, None] - USUAL_NEARNESS) ** 2  # for plain walls
    best = costs.min(axis=0)
    belief = np.exp((best - costs) / (0.3 * best + 0.005))
    mean: Floats = np.tensordot(NEARNESSES, belief, 1) / belief.sum(axis=0)
    return mean


def _blur(image: Floats, width: int, height: int) -> Floats:
    wrapped = cv2.copyMakeBorder(image, 0, 0, width, width, cv2.BORDER_WRAP)
    return np.asarray(cv2.blur(wrapped, (width, height)), np.float32)[:, width:-width]


@kernel
def _warp(other: Floats, nearness: Floats, x: float, y: float, heading: float) -> Floats:
    """A view taken at the given pose, as it would look from the origin."""
    warped = np.empty((ROWS, COLUMNS), np.float32)
    shift = (-heading / PIXEL) % COLUMNS + COLUMNS
    middle = (ROWS - 1) / 2
    for column in range(COLUMNS):
        toward = x * _COS[column] + y * _SIN[column]
        across = (x * _SIN[column] - y * _COS[column]) / PIXEL
        for row in range(ROWS):
            growth = 1 / max(1 - nearness[row, column] * toward, 0.4)
            u = column + shift + min(max(nearness[row, column] * across * growth, -20.0), 20.0)
            v = min(max(middle + (row - middle) * growth, 0.0), ROWS - 1.001)
            left, top = int(u), int(v)
            u, v = u - left, v - top
            left, right = left % COLUMNS, (left + 1) % COLUMNS
            upper = other[top, left] + u * (other[top, right] - other[top, left])
            lower = other[top + 1, left] + u * (other[top + 1, right] - other[top + 1, left])
            warped[row, column] = upper + v * (lower - upper)
    return warped


def align(template: Floats, nearness: Floats, view: Floats, heading: float) -> tuple[Pose, float]:
    """Where a view was taken in a template's frame, and how alike they then are (at most 1)."""
    sensitivity = _sensitivity(template, nearness)
    information = sensitivity @ sensitivity.T + np.diag([0.05, 0.05, 0.05])
    gain = np.linalg.solve(information, sensitivity).astype(np.float32)
    x, y, heading, likeness = _descend(template, nearness, view, gain, heading)
    return Pose(x, y, heading), likeness


@kernel
def _sensitivity(template: Floats, nearness: Floats) -> Floats:
    """How each warped pixel changes with x, y and heading."""
    slopes = np.empty((3, ROWS * COLUMNS))
    for row in range(ROWS):
        above, below = max(row - 1, 0), min(row + 1, ROWS - 1)
        for column in range(COLUMNS):
            sideways = template[row, (column + 1) % COLUMNS] - template[row, column - 1]
            sideways /= 2 * PIXEL
            outward = (template[below, column] - template[above, column]) / (below - above)
            outward *= row - (ROWS - 1) / 2
            near, pixel = nearness[row, column], row * COLUMNS + column
            slopes[0, pixel] = near * (outward * _COS[column] + sideways * _SIN[column])
            slopes[1, pixel] = near * (outward * _SIN[column] - sideways * _COS[column])
            slopes[2, pixel] = -sideways
    return slopes


@kernel
def _descend(
    template: Floats, nearness: Floats, view: Floats, gain: Floats, heading: float
) -> tuple[float, float, float, float]:
    """Gauss-Newton on the pixels' differences, from no offset."""
    x = y = likeness = 0.0
    for _ in range(ITERATIONS):
        warped = _warp(view, nearness, x, y, heading)
        dx = dy = turn = overlap = energy = 0.0
        for row in range(ROWS):
            for column in range(COLUMNS):
                seen, pixel = warped[row, column], row * COLUMNS + column
                error = template[row, column] - seen
                dx += gain[0, pixel] * error
                dy += gain[1, pixel] * error
                turn += gain[2, pixel] * error
                overlap += seen * template[row, column]
                energy += seen * seen
        x, y, heading = x + 1.5 * dx, y + 1.5 * dy, heading + turn
        likeness = overlap / math.sqrt(energy + 1e-9)
        if abs(dx) + abs(dy) + abs(turn) < 0.01:
            break
    return x, y, heading, likeness

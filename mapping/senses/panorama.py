"""A 360° camera. Warping one panorama onto another gives the turn and the step between them.

A panorama is cylindrical, with the horizon in the middle.
"""

import math

import numpy as np
import scipy.fft

from lingodroids.geometry import Floats, Ints, Pose
from lingodroids.kernels import kernel
from lingodroids.mapping.estimate import Estimate, carry, invert
from lingodroids.mapping.senses.contrast import blur, contrast
from lingodroids.mapping.senses.sense import Fit, Reading, Trail, View

COLUMNS, ROWS = 90, 16
PIXEL = math.tau / COLUMNS
NEARNESSES = np.linspace(0.05, 1.65, 11, dtype=np.float32)  # 1/m: from 20 m to 0.6 m
USUAL_NEARNESS = 0.4
ITERATIONS = 8
DAMPING = 0.05 * np.eye(3)
SAME_PLACE, NEXT_FRAME = 0.65, 0.5  # the least likeness
SPREAD = 0.15  # scales the covariance that the pixels' slopes imply
LEAST_SPREAD = Estimate.within(Pose(), 0.03, math.radians(0.5)).covariance

_BEARINGS = (np.arange(COLUMNS) + 0.5) * PIXEL - math.pi
_COS, _SIN = np.cos(_BEARINGS), np.sin(_BEARINGS)
# To the sides, a wrong depth looks like a turn. These weights average 1.
_FORE_AND_AFT = np.tile((_COS**4 + 0.03) / np.mean(_COS**4 + 0.03), ROWS)
_FLAT = np.full((ROWS, COLUMNS), USUAL_NEARNESS, np.float32)


class Panorama:
    """A view is a picture of contrast, and each pixel's nearness."""

    name = "a 360° camera"
    reach = 0.6
    template_shape = ROWS, COLUMNS
    all_round = calibrates = True

    def __init__(self, has_wheels: bool) -> None:
        self.shifts: Ints = np.arange(COLUMNS)
        self.column = PIXEL
        self._has_wheels = has_wheels

    def perceive(self, reading: Reading) -> View:
        return contrast(reading, (COLUMNS, ROWS), wraps=True), _FLAT

    def enrich(self, view: View, trail: Trail) -> View:
        # Without wheels, steps and depths could only be scaled by each other.
        return (view[0], _estimate_nearness(view[0], trail[:2])) if self._has_wheels else view

    def template(self, view: View) -> Floats:
        return view[0]

    def follow(self, previous: View, view: View, guess: Estimate) -> Estimate | None:
        if self._has_wheels:
            step, likeness = _align(previous, view[0], guess.pose, _FORE_AND_AFT)
        else:
            step, likeness = _align(previous, view[0], Pose(0, 0, _best_turn(previous[0], view[0])))
        if likeness < NEXT_FRAME:
            return None
        if not self._has_wheels:
            return step
        # A compass only: its steps are scaled by depths that came from the wheels.
        turned = guess.pose._replace(heading=step.pose.heading)
        return guess.fuse(Estimate.within(turned, 1e3, math.sqrt(step.covariance[2, 2])))

    def compare(self, memory: View, view: View, guess: Estimate) -> Fit | None:
        fit = _align(memory, view[0], guess.pose)
        return fit if fit.likeness >= SAME_PLACE else None


def _best_turn(before: Floats, now: Floats) -> float:
    first, second = scipy.fft.rfft([before, now])
    return float(scipy.fft.irfft((first * second.conj()).sum(axis=0)).argmax() * PIXEL)


def _estimate_nearness(view: Floats, trail: Trail) -> Floats:
    """Each pixel's inverse distance, from views taken at known poses nearby."""
    misfits = np.zeros((len(NEARNESSES), ROWS, COLUMNS), np.float32)
    for (other, _), pose in trail:
        _add_misfits(misfits, view, other, *pose)
    costs = blur(misfits.reshape(-1, COLUMNS), 5, 3).reshape(misfits.shape) * view.size
    costs += 0.02 * (NEARNESSES[:, None, None] - USUAL_NEARNESS) ** 2  # for plain walls
    best = costs.min(axis=0)
    belief = np.exp((best - costs) / (0.3 * best + 0.005))
    mean: Floats = (NEARNESSES[:, None, None] * belief).sum(axis=0) / belief.sum(axis=0)
    return mean


@kernel
def _add_misfits(
    misfits: Floats, view: Floats, other: Floats, x: float, y: float, heading: float
) -> None:
    flat = np.empty((ROWS, COLUMNS), np.float32)
    for layer in range(len(NEARNESSES)):
        flat[:] = NEARNESSES[layer]
        warped = _warp(other, flat, x, y, heading)
        for row in range(ROWS):
            for column in range(COLUMNS):
                misfits[layer, row, column] += (warped[row, column] - view[row, column]) ** 2


@kernel
def _warp(other: Floats, nearness: Floats, x: float, y: float, heading: float) -> Floats:
    """A view taken at the given pose, as it would look from the origin."""
    warped = np.empty((ROWS, COLUMNS), np.float32)
    shift = (-heading / PIXEL) % COLUMNS + COLUMNS
    middle = (ROWS - 1) / 2
    toward, across = np.empty(COLUMNS), np.empty(COLUMNS)
    us, vs = np.empty(COLUMNS), np.empty(COLUMNS)
    for column in range(COLUMNS):
        toward[column] = x * _COS[column] + y * _SIN[column]
        across[column] = (x * _SIN[column] - y * _COS[column]) / PIXEL
    for row in range(ROWS):
        for column in range(COLUMNS):  # apart from the look-ups, for the CPU's vector unit
            near = nearness[row, column]
            growth = 1 / max(1 - near * toward[column], 0.4)
            us[column] = column + shift + min(max(near * across[column] * growth, -20.0), 20.0)
            vs[column] = min(max(middle + (row - middle) * growth, 0.0), ROWS - 1.001)
        for column in range(COLUMNS):
            left, top = np.uint32(us[column]), np.uint32(vs[column])
            u, v = us[column] - left, vs[column] - top
            left, right = np.uint32(left % COLUMNS), np.uint32((left + 1) % COLUMNS)
            upper = other[top, left] + u * (other[top, right] - other[top, left])
            lower = other[top + 1, left] + u * (other[top + 1, right] - other[top + 1, left])
            warped[row, column] = upper + v * (lower - upper)
    return warped


def _align(memory: View, view: Floats, start: Pose, weights: Floats | float = 1.0) -> Fit:
    """Where a view was taken in a memory's frame, and how alike they then are."""
    template, nearness = memory
    sensitivity = _sensitivity(template, nearness)
    weighted = sensitivity * weights
    looseness = invert(weighted @ sensitivity.T + DAMPING)
    gain = (looseness @ weighted).astype(np.float32)
    x, y, heading, likeness = _descend(template, nearness, view, gain, *map(float, start))
    covariance = carry(SPREAD**2 * looseness, 0.0, 0.0, -heading) + LEAST_SPREAD
    return Fit(Estimate(Pose().then(Pose(x, y, heading)), covariance), likeness)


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
    template: Floats,
    nearness: Floats,
    view: Floats,
    gain: Floats,
    x: float,
    y: float,
    heading: float,
) -> tuple[float, float, float, float]:
    """Gauss-Newton on the pixels' differences."""
    likeness = 0.0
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

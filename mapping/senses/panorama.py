"""A 360° camera. Warping one panorama onto another gives the turn and the step between them.

A panorama is cylindrical, with the horizon in the middle.
"""

import math

import cv2
import numpy as np
import scipy.fft

from lingodroids.geometry import Floats, Ints, Pose
from lingodroids.kernels import pixel_kernel
from lingodroids.mapping.estimate import Estimate, carry, invert
from lingodroids.mapping.senses.contrast import contrast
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
_COS, _SIN = np.cos(_BEARINGS, dtype=np.float32), np.sin(_BEARINGS, dtype=np.float32)
# To the sides, a wrong depth looks like a turn. These weights average 1.
_FORE_AND_AFT = np.tile((_COS**4 + 0.03) / np.mean(_COS**4 + 0.03), ROWS)
_EVENLY = np.ones_like(_FORE_AND_AFT)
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
    wrapped = cv2.copyMakeBorder(misfits.reshape(-1, COLUMNS), 0, 0, 2, 2, cv2.BORDER_WRAP)
    costs = cv2.blur(wrapped, (5, 3))[:, 2:-2].reshape(misfits.shape) * np.float32(view.size)
    costs += 0.02 * (NEARNESSES[:, None, None] - USUAL_NEARNESS) ** 2  # for plain walls
    best = costs.min(axis=0)
    belief = np.exp((best - costs) / (0.3 * best + 0.005))
    mean: Floats = (NEARNESSES[:, None, None] * belief).sum(axis=0) / belief.sum(axis=0)
    return mean


@pixel_kernel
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


@pixel_kernel
def _warp(other: Floats, nearness: Floats, x: float, y: float, heading: float) -> Floats:
    """A view taken at the given pose, as it would look from the origin."""
    single = np.float32  # which fits twice as many in the CPU's vector unit
    warped, pixels = np.empty((ROWS, COLUMNS), single), other.reshape(-1)
    shift, middle = single((-heading / PIXEL) % COLUMNS + COLUMNS), single((ROWS - 1) / 2)
    toward = single(x) * _COS + single(y) * _SIN
    across = single(x / PIXEL) * _SIN - single(y / PIXEL) * _COS
    us, vs = np.empty(COLUMNS, single), np.empty(COLUMNS, single)
    lefts, rights = np.empty(COLUMNS, np.uint32), np.empty(COLUMNS, np.uint32)
    for row in range(ROWS):
        for column in range(COLUMNS):  # apart from the look-ups, which are done one by one
            near = nearness[row, column]
            growth = single(1) / max(single(1) - near * toward[column], single(0.4))
            slide = min(max(near * across[column] * growth, single(-20)), single(20))
            u = single(column) + shift + slide
            v = min(max(middle + (single(row) - middle) * growth, single(0)), single(ROWS - 1.001))
            left, top = np.uint32(np.int32(u)), np.int32(v)
            us[column], vs[column] = u - np.floor(u), v - np.floor(v)
            lefts[column] = top * COLUMNS + left % np.uint32(COLUMNS)
            rights[column] = top * COLUMNS + np.uint32(left + 1) % np.uint32(COLUMNS)
        below = pixels[COLUMNS:]
        for column in range(COLUMNS):
            left, right, u = lefts[column], rights[column], us[column]
            upper = pixels[left] + u * (pixels[right] - pixels[left])
            lower = below[left] + u * (below[right] - below[left])
            warped[row, column] = upper + vs[column] * (lower - upper)
    return warped


def _align(memory: View, view: Floats, start: Pose, weights: Floats = _EVENLY) -> Fit:
    """Where a view was taken in a memory's frame, and how alike they then are."""
    template, nearness = memory
    slopes = _sensitivity(template, nearness)
    looseness = invert(_weigh(slopes, weights))
    x, y, heading, likeness = _descend(
        template, nearness, view, slopes, looseness, *map(float, start)
    )
    covariance = carry(SPREAD**2 * looseness, 0.0, 0.0, -heading) + LEAST_SPREAD
    return Fit(Estimate(Pose().then(Pose(x, y, heading)), covariance), likeness)


@pixel_kernel
def _sensitivity(template: Floats, nearness: Floats) -> Floats:
    """How each warped pixel changes with x, y and heading."""
    slopes = np.empty((3, ROWS, COLUMNS), np.float32)
    for row in range(ROWS):
        above, below = max(row - 1, 0), min(row + 1, ROWS - 1)
        outwards = np.float32((row - (ROWS - 1) / 2) / (below - above))
        for column in range(COLUMNS):
            sideways = template[row, column + 1 - COLUMNS] - template[row, column - 1]
            slopes[2, row, column] = sideways * np.float32(-0.5 / PIXEL)
        for column in range(COLUMNS):
            outward = (template[below, column] - template[above, column]) * outwards
            near, turned = nearness[row, column], slopes[2, row, column]
            slopes[0, row, column] = near * (outward * _COS[column] - turned * _SIN[column])
            slopes[1, row, column] = near * (outward * _SIN[column] + turned * _COS[column])
    return slopes.reshape(3, -1)


@pixel_kernel
def _weigh(slopes: Floats, weights: Floats) -> Floats:
    """Weights the slopes in place, and gives what they tell of x, y and heading."""
    information = DAMPING.copy()
    for a in range(3):
        for b in range(a, 3):
            total = np.float32(0)
            for pixel in range(ROWS * COLUMNS):
                total += weights[pixel] * slopes[a, pixel] * slopes[b, pixel]
            information[a, b] = information[b, a] = information[a, b] + total
        for pixel in range(ROWS * COLUMNS):
            slopes[a, pixel] *= weights[pixel]
    return information


@pixel_kernel
def _descend(
    template: Floats,
    nearness: Floats,
    view: Floats,
    slopes: Floats,
    looseness: Floats,
    x: float,
    y: float,
    heading: float,
) -> tuple[float, float, float, float]:
    """Gauss-Newton on the pixels' differences."""
    likeness, remembered = 0.0, template.reshape(-1)
    for _ in range(ITERATIONS):
        warped = _warp(view, nearness, x, y, heading).reshape(-1)
        ahead = left = about = overlap = energy = np.float32(0)
        for pixel in range(ROWS * COLUMNS):
            error = remembered[pixel] - warped[pixel]
            ahead += slopes[0, pixel] * error
            left += slopes[1, pixel] * error
            about += slopes[2, pixel] * error
            overlap += warped[pixel] * remembered[pixel]
            energy += warped[pixel] * warped[pixel]
        dx, dy, turn = looseness[0] * ahead + looseness[1] * left + looseness[2] * about
        x, y, heading = x + 1.5 * dx, y + 1.5 * dy, heading + turn
        likeness = float(overlap) / math.sqrt(energy + 1e-9)
        if abs(dx) + abs(dy) + abs(turn) < 0.01:
            break
    return x, y, heading, likeness

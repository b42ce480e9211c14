"""A laser. One scan sees half of a place, so a remembered view is a cloud of the last few."""

import math

import numpy as np

from lingodroids.geometry import Floats, Ints
from lingodroids.kernels import kernel
from lingodroids.mapping.estimate import Estimate
from lingodroids.mapping.senses.scan_matching import match, outline, thin
from lingodroids.mapping.senses.sense import Fit, Reading, Trail, View

RINGS, SECTORS = 12, 60
NEAREST_RING, RING_GROWTH = 0.5, 1.33
FOLLOWING_OVERLAP, SURE_OVERLAP = 0.25, 0.6
MIN_GRIP = 0.38
MAX_SLIDE = 0.1  # metres: a plain corridor fits anywhere along itself, which shows nothing
JOLT = 0.25, math.radians(15)  # how far off wheels can be, when they slip or are read late


class Laser:
    name = "a laser"
    reach = 1.5
    template_shape = RINGS, SECTORS
    all_round = calibrates = True

    def __init__(self) -> None:
        self.shifts: Ints = np.arange(SECTORS)
        self.column = math.tau / SECTORS

    def perceive(self, reading: Reading) -> View:
        return (thin(outline(np.ascontiguousarray(reading, float))),)

    def enrich(self, view: View, trail: Trail) -> View:
        # The oldest first, because they have drifted least.
        earlier = [_carry(scan, *pose) for (scan,), pose in reversed(trail)]
        return (thin(np.concatenate([*earlier, view[0]])),)

    def template(self, view: View) -> Floats:
        rings = _polar(view[0])
        rings -= rings.mean(axis=1, keepdims=True)
        scaled: Floats = rings / max(float(np.linalg.norm(rings)), 1e-3)
        return scaled

    def follow(self, previous: View, view: View, guess: Estimate) -> Estimate | None:
        motion, overlap, _ = match(previous[0], view[0], guess)
        if overlap < SURE_OVERLAP:
            jolted = guess.covariance + Estimate.within(guess.pose, *JOLT).covariance
            other, better, _ = match(previous[0], view[0], Estimate(guess.pose, jolted))
            if better > overlap + 0.1:
                motion, overlap = other, better
        return motion if overlap >= FOLLOWING_OVERLAP else None

    def compare(self, memory: View, view: View, guess: Estimate) -> Fit | None:
        offset, _, grip = match(memory[0], view[0], guess)
        pinned = offset.covariance[:2, :2].trace() <= MAX_SLIDE**2
        near = offset.pose.length <= self.reach
        return Fit(offset, grip) if grip >= MIN_GRIP and pinned and near else None


@kernel
def _carry(cloud: Floats, x: float, y: float, heading: float) -> Floats:
    cos, sin = math.cos(heading), math.sin(heading)
    carried = np.empty_like(cloud)
    for i in range(len(cloud)):
        for at in (0, 2):
            carried[i, at] = cos * cloud[i, at] - sin * cloud[i, at + 1]
            carried[i, at + 1] = sin * cloud[i, at] + cos * cloud[i, at + 1]
        carried[i, 0] += x
        carried[i, 1] += y
    return carried


@kernel
def _polar(cloud: Floats) -> Floats:
    """A blurred picture of the obstacles round the sensor, on rings that widen outwards."""
    rings = np.zeros((RINGS, SECTORS), np.float32)
    for i in range(len(cloud)):
        ring = math.log(math.hypot(cloud[i, 0], cloud[i, 1]) / NEAREST_RING) / math.log(RING_GROWTH)
        ring = min(max(ring, 0.0), RINGS - 1.0)
        sector = math.atan2(cloud[i, 1], cloud[i, 0]) / math.tau * SECTORS
        for row in range(max(int(ring) - 1, 0), min(int(ring) + 3, RINGS)):
            for column in range(math.floor(sector) - 1, math.floor(sector) + 3):
                weight = (1 - abs(row - ring) / 2) * (1 - abs(column - sector) / 2)
                rings[row, column % SECTORS] = max(rings[row, column % SECTORS], weight)
    return rings

"""Wheel odometry, corrected by what the other senses have shown of its errors."""

import math

import numpy as np

from lingodroids.geometry import Floats, Pose
from lingodroids.mapping.estimate import Estimate, invert
from lingodroids.mapping.settings import WheelSettings

# Standard deviations ahead, sideways and in heading, after a metre or a radian
FIRST_SCATTER = np.array([0.07, 0.07, math.radians(5)])
LEAST_SCATTER = np.array([0.02, 0.015, math.radians(0.5)])
MEMORY = 200  # steps
VEER_MEMORY_M = 50.0
INERTIA = 0.5  # square metres or radians of evidence that the bias is what it was
OUTLIER = 3.0  # standard deviations

_IDENTITY = np.eye(3)


class Odometer:
    """The true step is a learned linear function of the counted one, plus a learned scatter."""

    def __init__(self, wheels: WheelSettings) -> None:
        self.bias: Floats = np.diag([wheels.scale, wheels.scale, wheels.turn_scale])
        self.bias[2, 0] = math.radians(wheels.veer_deg_per_m)
        self.scatter: Floats = FIRST_SCATTER.copy()
        self._counted: Floats = np.zeros((3, 3))
        self._seen: Floats = np.zeros((3, 3))
        self._steps = 0

    @property
    def knowledge(self) -> Floats:
        """All that it has learned, as one array."""
        return np.vstack([self.bias, self._counted, self._seen, self.scatter])

    @knowledge.setter
    def knowledge(self, rows: Floats) -> None:
        self.bias, self._counted, self._seen, [self.scatter] = np.split(rows, [3, 6, 9])

    def correct(self, counted: Pose) -> Pose:
        ahead, left, turn = self.bias.dot(_along_chord(counted)).tolist()
        return Pose(0, 0, turn / 2).then(Pose(ahead, left, turn / 2))

    def expect(self, counted: Pose) -> Estimate:
        return Estimate(self.correct(counted), _IDENTITY * (self.scatter**2 * _effort(counted)))

    def learn(self, counted: Pose, seen: Estimate) -> None:
        """A step of expectation-maximisation: `seen` already has the wheels fused into it."""
        expected = self.expect(counted)
        weight = 1 / (1 + (expected.surprise(seen.pose) / OUTLIER) ** 2)
        step, keep = _along_chord(counted), 1 - 1 / MEMORY
        self._counted = keep * self._counted + step[:, None] * (weight * step)
        self._seen = keep * self._seen + _along_chord(seen.pose)[:, None] * (weight * step)
        seen_so_far = self._seen + INERTIA * self.bias
        self.bias = seen_so_far.dot(invert(self._counted + INERTIA * _IDENTITY))

        self._steps += 1
        errors = np.square(expected.pose.to(seen.pose)) + seen.covariance.diagonal()
        share = 1 / min(self._steps + 5, MEMORY / 4)
        variance = (1 - share) * self.scatter**2 + share * errors / _effort(counted)
        self.scatter = np.maximum(np.sqrt(variance), LEAST_SCATTER)

    def learn_veer(self, turn: float, driven: float) -> None:
        """From a known place that corrects the heading, which has none of a compass's own bias."""
        change = np.zeros((3, 3))
        change[2, 0] = turn / max(driven, VEER_MEMORY_M)
        self.bias, self._seen = self.bias + change, self._seen + change @ self._counted


def _along_chord(step: Pose) -> Floats:
    """In the frame halfway through its turn, where an arc runs straight ahead."""
    x, y, turn = step
    cos, sin = math.cos(turn / 2), math.sin(turn / 2)
    return np.array((cos * x + sin * y, cos * y - sin * x, turn))


def _effort(step: Pose) -> float:
    return step.length + abs(step.heading) + 0.01

"""Whole small pictures, with no geometry but the turn: the original RatSLAM's way of seeing."""

import math

import numpy as np
import scipy.fft

from lingodroids.geometry import Floats, Ints, Pose
from lingodroids.mapping.estimate import Estimate
from lingodroids.mapping.senses.contrast import contrast
from lingodroids.mapping.senses.sense import Fit, Reading, Trail, View

SAME_PLACE, NEXT_FRAME = 0.5, 0.2  # the least likeness
STRIDE = 0.5  # metres to a picture that has changed this much:
CHANGED = 0.2


class Glance:
    name = "a camera, by whole pictures"
    reach = 0.0
    calibrates = False

    def __init__(
        self, field_of_view: float, size: tuple[int, int], shifts: int, has_wheels: bool
    ) -> None:
        self.all_round = field_of_view >= math.tau
        self.column = field_of_view / size[0]
        stride = max(size[0] // shifts, 1) if self.all_round else 1
        self.shifts: Ints = stride * (np.arange(shifts) - shifts // 2)
        self.template_shape = size[1], size[0]
        self._size = size
        self._has_wheels = has_wheels

    def perceive(self, reading: Reading) -> View:
        return (contrast(reading, self._size, self.all_round),)

    def enrich(self, view: View, trail: Trail) -> View:
        return view

    def template(self, view: View) -> Floats:
        return view[0]

    def follow(self, previous: View, view: View, guess: Estimate) -> Estimate | None:
        if self._has_wheels:
            return guess
        turn, likeness = self._best_turn(previous, view)
        step = Pose(STRIDE * min((1 - likeness) / CHANGED, 1), 0, turn * (likeness > SAME_PLACE))
        return Estimate.within(step, STRIDE, 0.2) if likeness >= NEXT_FRAME else None

    def compare(self, memory: View, view: View, guess: Estimate) -> Fit | None:
        turn, likeness = self._best_turn(memory, view)
        offset = Estimate.within(Pose(0, 0, turn), STRIDE, 0.2)
        return Fit(offset, likeness) if likeness >= SAME_PLACE else None

    def _best_turn(self, memory: View, view: View) -> tuple[float, float]:
        before, now = scipy.fft.rfft([memory[0], view[0]])
        by_turn = scipy.fft.irfft((before * now.conj()).sum(axis=0), self._size[0])
        likeness = by_turn.take(self.shifts, mode="wrap")
        return float(self.shifts[likeness.argmax()] * self.column), float(likeness.max())

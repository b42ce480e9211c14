"""A robot's true pose, and the wheels that misreport it."""

import math
from collections.abc import Sequence

import numpy as np

from lingodroids.geometry import Floats, Point, Pose, arc
from lingodroids.onboard.pioneer import BODY_CENTRE, BODY_RADIUS
from lingodroids.settings import Fraction, NonNegative, Settings
from lingodroids.sim.rays import clearance


class OdometrySettings(Settings, frozen=True):
    """Each robot draws its own biases, up to these bounds. Slip is a random walk."""

    max_drift_deg_per_m: NonNegative = 1.0
    max_scale_error: Fraction = 0.02
    slip_m: NonNegative = 0.01  # standard deviation after a metre
    slip_deg: NonNegative = 0.5  # standard deviation after a metre or a radian


class Body:
    def __init__(self, pose: Pose, settings: OdometrySettings, rng: np.random.Generator) -> None:
        self.pose = pose
        self.centre = pose.ahead(BODY_CENTRE)
        self.speed = 0.0
        self.impacts: list[float] = []  # the speed of each collision
        self._settings = settings
        self._rng = rng
        drift, scale, turn_scale = rng.uniform(-1, 1, 3).tolist()
        self.drift = drift * math.radians(settings.max_drift_deg_per_m)
        self.scale = 1 + scale * settings.max_scale_error
        self.turn_scale = 1 + turn_scale * settings.max_scale_error
        self._touching = False

    def place(self, pose: Pose) -> None:
        """Carry it there."""
        self.pose, self.centre, self.speed = pose, pose.ahead(BODY_CENTRE), 0.0

    def roll(
        self, distance: float, turn: float, dt: float, faces: Floats, others: Sequence[Point]
    ) -> bool:
        """Move as the wheels really would, given what their encoders count. False on a stall."""
        self.speed = 0.0
        if not (distance or turn):
            return True
        slip, twist = self._rng.standard_normal(2).tolist()
        slip *= self._settings.slip_m * math.sqrt(abs(distance))
        twist *= math.radians(self._settings.slip_deg) * math.sqrt(abs(distance) + abs(turn))
        step = arc(
            distance * self.scale + slip, turn * self.turn_scale + distance * self.drift + twist
        )
        pose = self.pose.then(step)
        centre = pose.ahead(BODY_CENTRE)
        gap = _gap(centre, faces, others)
        blocked = gap < 0 and gap < _gap(self.centre, faces, others)
        if blocked and not self._touching:
            self.impacts.append(abs(distance) / dt)
        self._touching = blocked or (self._touching and gap < 0.02)
        if not blocked:
            self.pose, self.centre, self.speed = pose, centre, abs(distance) / dt
        return not blocked


def _gap(centre: Point, faces: Floats, others: Sequence[Point]) -> float:
    to_robots = [math.dist(centre, other) - BODY_RADIUS for other in others]
    return min([clearance(faces, *centre), *to_robots]) - BODY_RADIUS

"""The one gate in front of the wheels.

It passes a velocity only while that velocity and the sensors are fresh, and never a speed from
which the robot could not stop short of what its sensors see.
"""

import math
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from lingodroids.geometry import Floats, Pose
from lingodroids.kernels import kernel
from lingodroids.onboard.arcos_driver import DECELERATION, BaseState
from lingodroids.onboard.lms200 import Scan
from lingodroids.onboard.pioneer import (
    BODY_CENTRE,
    BODY_RADIUS,
    LASER_POSE,
    SONAR_POSES,
    SWING_RADIUS,
)
from lingodroids.settings import Positive, Settings

STALE_S = 0.5
REACTION_S = 0.3
MARGIN = 0.02
CRAMPED_TURN_RATE = 0.5  # when the tail could brush something
FAR = 1e3


class SafetySettings(Settings, frozen=True):
    max_speed: Annotated[float, msgspec.Meta(gt=0, le=0.75)] = 0.4
    max_turn_rate: Positive = 1.2


class Drive(NamedTuple):
    """A velocity that the mind asks for."""

    speed: float = 0.0
    turn_rate: float = 0.0
    expires: float = -math.inf


class SafetyGate:
    def __init__(self, settings: SafetySettings, has_laser: bool) -> None:
        self._settings = settings
        self._base: BaseState | None = None
        self._scan_time = -math.inf if has_laser else math.inf
        self._sonar_time = -math.inf
        # What was last seen, in the odometry frame
        self._echoes = np.full((len(SONAR_POSES), 2), FAR)
        self._returns: Floats = np.zeros((0, 2))

    def feel(self, base: BaseState) -> None:
        self._base = base
        for disc, distance in base.sonar:
            self._sonar_time = base.time
            echo = base.pose.then(SONAR_POSES[disc]).then(Pose(min(distance, FAR)))
            self._echoes[disc] = echo.point

    def see(self, scan: Scan) -> None:
        if self._base:
            self._scan_time = scan.time
            self._returns = _scan_points(scan.ranges, *self._base.pose.then(LASER_POSE))

    def allow(self, now: float, drive: Drive) -> tuple[float, float, str]:
        """The speed and turn rate to send, and the reason if the gate is shut."""
        base = self._base
        if base is None or now - min(base.time, self._sonar_time, self._scan_time) > STALE_S:
            return 0.0, 0.0, "stale sensors"
        if not base.motors_on:
            return 0.0, 0.0, "motors off"
        if base.stalled or base.bumped:
            return 0.0, 0.0, "collision"
        if now >= drive.expires or not math.isfinite(drive.speed + drive.turn_rate):
            return 0.0, 0.0, "no fresh velocity"

        direction = math.copysign(1, drive.speed)
        by_sonar = _room(self._echoes, *base.pose, direction)
        by_laser = _room(self._returns, *base.pose, direction)
        ahead, around = min(by_sonar[0], by_laser[0]), min(by_sonar[1], by_laser[1])
        lag = DECELERATION * REACTION_S
        stoppable = math.sqrt(lag**2 + 2 * DECELERATION * max(ahead, 0)) - lag
        speed = min(abs(drive.speed), self._settings.max_speed, stoppable)
        turn_rate = min(abs(drive.turn_rate), self._settings.max_turn_rate)
        if around < SWING_RADIUS + MARGIN:
            turn_rate = min(turn_rate, CRAMPED_TURN_RATE)
        return direction * speed, math.copysign(turn_rate, drive.turn_rate), ""


@kernel
def _scan_points(ranges: Floats, x: float, y: float, heading: float) -> Floats:
    points = np.empty((len(ranges), 2))
    for beam in range(len(ranges)):
        angle, distance = (
            heading + math.pi * (beam / (len(ranges) - 1) - 0.5),
            min(ranges[beam], FAR),
        )
        points[beam, 0] = x + distance * math.cos(angle)
        points[beam, 1] = y + distance * math.sin(angle)
    return points


@kernel
def _room(points: Floats, x: float, y: float, heading: float, sign: float) -> tuple[float, float]:
    """How far the body can go straight on (or back), and the nearest point to the axle."""
    cos, sin = math.cos(heading), math.sin(heading)
    radius, ahead, around = BODY_RADIUS + MARGIN, FAR, FAR
    for i in range(len(points)):
        dx, dy = points[i, 0] - x, points[i, 1] - y
        along, beside = sign * (cos * dx + sin * dy - BODY_CENTRE), cos * dy - sin * dx
        around = min(around, math.sqrt(dx * dx + dy * dy))
        if along > 0 and abs(beside) < radius:
            ahead = min(ahead, along - math.sqrt(radius**2 - beside**2))
    return ahead, around

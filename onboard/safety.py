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
    SONAR_POSES,
)
from lingodroids.settings import Positive, Settings

STALE_S = 0.5
REACTION_S = 0.3
MARGIN = 0.04
ECHOES_KEPT = 3  # for each disc, since a glancing face answers only now and then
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
        self._echoes = np.full((len(SONAR_POSES), ECHOES_KEPT, 2), FAR)
        self._pings = [0] * len(SONAR_POSES)
        self._returns: Floats = np.zeros((0, 2))

    def feel(self, base: BaseState) -> None:
        self._base = base
        for disc, distance in base.sonar:
            self._sonar_time = base.time
            echo = base.pose.then(SONAR_POSES[disc]).then(Pose(min(distance, FAR)))
            self._pings[disc] += 1
            self._echoes[disc, self._pings[disc] % ECHOES_KEPT] = echo.point

    def see(self, scan: Scan) -> None:
        if self._base:
            self._scan_time = scan.time
            self._returns = scan.points(self._base.pose)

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

        points = np.concatenate([self._echoes.reshape(-1, 2), self._returns])
        ahead, behind, left, right = _closing_limits(points, *base.pose.then(Pose(BODY_CENTRE)))
        speed = min(
            abs(drive.speed), self._settings.max_speed, ahead if drive.speed > 0 else behind
        )
        # The body's centre is behind the axle, so a turn to the left swings it to the right.
        swing = (right if drive.turn_rate > 0 else left) / abs(BODY_CENTRE)
        turn_rate = min(abs(drive.turn_rate), self._settings.max_turn_rate, swing)
        return math.copysign(speed, drive.speed), math.copysign(turn_rate, drive.turn_rate), ""


@kernel
def _closing_limits(
    points: Floats, x: float, y: float, heading: float
) -> tuple[float, float, float, float]:
    """How fast the body may move ahead, behind, left and right, and still stop in time."""
    cos, sin = math.cos(heading), math.sin(heading)
    lag = DECELERATION * REACTION_S
    ahead = behind = left = right = FAR
    for i in range(len(points)):
        dx, dy = points[i, 0] - x, points[i, 1] - y
        distance = math.sqrt(dx * dx + dy * dy)
        # Half of the gap, because the point may be on a robot that is coming the other way.
        room = max(distance - BODY_RADIUS - MARGIN, 0.0) / 2
        closing = math.sqrt(lag**2 + 2 * DECELERATION * room) - lag
        along, beside = (cos * dx + sin * dy) / distance, (cos * dy - sin * dx) / distance
        if along > 0:
            ahead = min(ahead, closing / along)
        elif along < 0:
            behind = min(behind, closing / -along)
        if beside > 0:
            left = min(left, closing / beside)
        elif beside < 0:
            right = min(right, closing / -beside)
    return ahead, behind, left, right

"""The one gate in front of the wheels.

It passes a velocity only while that velocity and the sensors are fresh, and never a speed from
which the robot could not stop short of what its sensors see, even with its serial cable pulled.
Of the gap to something that is itself coming nearer, it may coast through only half.
"""

import math
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from lingodroids.geometry import Floats, distances
from lingodroids.kernels import inlined, kernel
from lingodroids.onboard.arcos_driver import BaseState
from lingodroids.onboard.pioneer import (
    BODY_CENTRE,
    BODY_RADIUS,
    DECELERATION,
    FRONT_DISCS,
    REAR_DISCS,
    SONAR_TABLE,
)
from lingodroids.onboard.scanner import Scan
from lingodroids.onboard.traffic import Traffic
from lingodroids.planar import then
from lingodroids.settings import NonNegative, Positive, Settings

STALE_S = 0.5
STALE_DISC_S = 0.75  # each fires every 0.32 s, so one lost packet is borne, but not two
DRIVE_LIFE_S = 0.25  # for a velocity that is renewed every 0.1 s
REACTION_S = 0.3
MARGIN = 0.04
ECHOES_KEPT = 3  # for each disc, since a glancing face answers only now and then
FAR = 1e3
COAST_S = 2.3  # the firmware's watchdog drives on for 2 s after a cable is pulled, and then brakes
CREEP = 0.09  # m/s: slow enough to touch things at
ALONGSIDE_S = 0.8
COAST_STEP = 0.04
ACROSS = 0.6  # how much a move across an oncoming robot's line counts, as it may cut across too
LASER_MEMORY_S, SONAR_MEMORY_S = 1.0, 2.0  # of motion, which sonar loses once the mover slows
SAG_S, RECOVERY_VOLTS = 5.0, 0.8  # a battery dips under load, and recovers at rest


class SafetySettings(Settings, frozen=True):
    max_speed: Annotated[float, msgspec.Meta(gt=0, le=0.75)] = 0.4
    max_turn_rate: Positive = 1.2
    min_volts: NonNegative = 11.0  # a factory file warns at 11.5 and shuts down at 10.5


class Drive(NamedTuple):
    """A velocity that the mind asks for."""

    speed: float = 0.0
    turn_rate: float = 0.0
    expires: float = -math.inf
    hold: str = ""  # why the mind forbids all motion


class SafetyGate:
    def __init__(self, settings: SafetySettings, has_laser: bool) -> None:
        self._settings = settings
        self._has_laser = has_laser
        self._base: BaseState | None = None
        self._scan_time = -math.inf if has_laser else math.inf
        self._fired: dict[int, float] = {}  # when each disc that is fitted last reported
        self._sonar_time = -math.inf  # the longest ago of those
        # What was last seen, in the odometry frame
        self._echoes = np.full((len(SONAR_TABLE) * ECHOES_KEPT, 2), FAR)
        self._returns: Floats = np.zeros((0, 2))
        self._traffic = (
            Traffic(LASER_MEMORY_S, REAR_DISCS)
            if has_laser
            else Traffic(SONAR_MEMORY_S, range(len(SONAR_TABLE)))
        )
        self._flat_at = math.inf

    def feel(self, base: BaseState) -> None:
        self._base = base
        enough = self._settings.min_volts + RECOVERY_VOLTS * (base.time >= self._flat_at)
        self._flat_at = min(self._flat_at, base.time + SAG_S) if base.volts < enough else math.inf
        if base.sonar:
            self._fired = self._fired or dict.fromkeys(FRONT_DISCS, base.time)
            for disc, _ in base.sonar:
                self._fired[disc] = base.time
            self._sonar_time = min(self._fired.values())
            readings = np.array(base.sonar, float)
            _note_echoes(self._echoes, readings, *base.pose)
            self._traffic.hear(base.time, base.pose, readings)

    def see(self, scan: Scan) -> None:
        if self._base:
            self._scan_time = scan.time
            self._returns = scan.points(self._base.pose)
            self._traffic.see(scan, self._base.pose, self._returns)

    def fault(self, now: float) -> str:
        """What keeps the robot from moving until someone, or a driver, puts it right."""
        base = self._base
        if base is None or now - base.time > STALE_S:
            return "base silent"
        if base.stop_pressed:
            return "STOP pressed"
        if not base.motors_on:
            return "motors off"
        if now >= self._flat_at:
            return "low battery"
        # A packet holds only a few discs, so a bad cable can leave one side blind.
        if now - self._sonar_time > STALE_DISC_S:
            return "sonar silent"
        return "laser silent" if now - self._scan_time > STALE_S else ""

    def allow(self, now: float, drive: Drive) -> tuple[float, float, str]:
        """The speed and turn rate to send, and the reason if the gate is shut."""
        base = self._base
        if (reason := self.fault(now) or drive.hold) or base is None:
            return 0.0, 0.0, reason
        if now >= drive.expires or not math.isfinite(drive.speed + drive.turn_rate):
            return 0.0, 0.0, "no fresh velocity"
        if base.stalled or (base.bumped and drive.speed * base.way_out <= 0):
            return 0.0, 0.0, "collision"
        if base.bumped:  # only backing away can free a bumper
            drive = Drive(math.copysign(min(abs(drive.speed), CREEP), drive.speed))

        oncoming = self._traffic.points(now)
        points = np.concatenate([self._echoes, self._returns])
        centre = base.pose.ahead(BODY_CENTRE)
        ahead, behind, left, right = _closing_limits(points, *centre, base.pose.heading)
        if self._fired.keys().isdisjoint(REAR_DISCS):
            behind = min(behind, CREEP)
        speed = min(
            abs(drive.speed), self._settings.max_speed, ahead if drive.speed > 0 else behind
        )
        if not self._has_laser:  # between two pings to the side, a robot alongside can close in
            gap = distances(points, centre).min() - BODY_RADIUS - MARGIN
            speed = min(speed, CREEP + max(float(gap), 0.0) / ALONGSIDE_S)
        # The body's centre is behind the axle, so a turn to the left swings it to the right.
        swing = (right if drive.turn_rate > 0 else left) / abs(BODY_CENTRE)
        turn_rate = min(abs(drive.turn_rate), self._settings.max_turn_rate, swing)
        speed, turn_rate = (
            math.copysign(speed, drive.speed),
            math.copysign(turn_rate, drive.turn_rate),
        )
        if abs(speed) > CREEP:
            clear_s = _clear_time(points, oncoming, *base.pose, speed, turn_rate)
            share = max(clear_s / COAST_S, CREEP / abs(speed))
            speed, turn_rate = share * speed, share * turn_rate
        return speed, turn_rate, ""


@kernel
def _note_echoes(echoes: Floats, readings: Floats, x: float, y: float, heading: float) -> None:
    """Each disc has a few rows, of which the first is the newest."""
    for i in range(len(readings)):
        disc, distance = int(readings[i, 0]), min(readings[i, 1], FAR)
        at_x, at_y, facing = then(x, y, heading, SONAR_TABLE[disc])
        echo = at_x + distance * math.cos(facing), at_y + distance * math.sin(facing)
        for row in range(disc * ECHOES_KEPT, (disc + 1) * ECHOES_KEPT):
            (echoes[row, 0], echoes[row, 1]), echo = echo, (echoes[row, 0], echoes[row, 1])


@kernel
def _clear_time(
    points: Floats,
    oncoming: Floats,
    x: float,
    y: float,
    heading: float,
    speed: float,
    turn_rate: float,
) -> float:
    """How long the body could coast along an arc before it closed on a point, up to COAST_S.

    An oncoming point keeps its half of the gap, whichever way it may steer.
    """
    steps = math.ceil(COAST_S * abs(speed) / COAST_STEP)
    dt = COAST_S / steps
    at_x, at_y = x + BODY_CENTRE * math.cos(heading), y + BODY_CENTRE * math.sin(heading)
    start_x, start_y = at_x, at_y
    reach = COAST_S * abs(speed) + 2 * abs(BODY_CENTRE) + BODY_RADIUS + MARGIN
    near = [i for i in range(len(points)) if _square(points, i, at_x, at_y) < reach**2]
    for step in range(steps):
        before_x, before_y = at_x, at_y
        x += speed * dt * math.cos(heading + turn_rate * dt / 2)
        y += speed * dt * math.sin(heading + turn_rate * dt / 2)
        heading += turn_rate * dt
        at_x, at_y = x + BODY_CENTRE * math.cos(heading), y + BODY_CENTRE * math.sin(heading)
        for i in near:
            gap = _square(points, i, at_x, at_y)
            if gap < (BODY_RADIUS + MARGIN) ** 2 and gap < _square(points, i, before_x, before_y):
                return step * dt
        for i in range(len(oncoming)):
            dx, dy = oncoming[i, 0] - start_x, oncoming[i, 1] - start_y
            distance = math.sqrt(dx * dx + dy * dy)
            moved_x, moved_y = at_x - start_x, at_y - start_y
            along, across = moved_x * dx + moved_y * dy, moved_x * dy - moved_y * dx
            gained = (along + ACROSS * abs(across)) / distance
            if gained > max(distance - BODY_RADIUS - MARGIN, 0.0) / 2:
                return step * dt
    return COAST_S


@inlined
def _square(points: Floats, i: int, x: float, y: float) -> float:
    """Of the distance to one of the points."""
    return float((points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2)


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

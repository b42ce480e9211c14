"""What is itself coming nearer, such as another robot.

A point has advanced if it lies nearer to where a sensor was, a moment ago, than anything that the
sensor then saw in that direction. The robot's own motion cannot bring that about.
"""

import math
from collections import deque

import numpy as np

from lingodroids.geometry import Floats, Pose
from lingodroids.kernels import inlined, kernel
from lingodroids.onboard.pioneer import LASER_POSE, SONAR_HALF_CONE, SONAR_TABLE
from lingodroids.onboard.scanner import Scan
from lingodroids.planar import bearing, then

SLOWEST = 0.12  # m/s: anything slower is lost in the sensors' noise
SCANS_APART_S = 0.5
BEAMS_ASIDE = 5  # as a scan's heading is a little out during a turn
# The ages of the pings that an echo is compared with
RECENT_S, EARLIER_S = (0.25, 0.75), (0.6, 2.2)
PINGS_KEPT = 7 * len(SONAR_TABLE)  # each disc fires every 0.32 s
FASTEST_ECHO = 0.9  # m/s: a greater leap may be a glancing face that has begun to answer
FACES_ASIDE = np.abs(np.sin(SONAR_TABLE[:, 2])) > 0.7  # by disc
CLOSE_BY, INTRUSION = 0.9, 0.1  # metres
WIDE_CONE = math.radians(25)  # as an echo may come from anywhere on its arc

_NOWHERE = np.empty((0, 2))


class Traffic:
    def __init__(self, remembered_s: float, discs: range) -> None:
        """It heeds only the pings of these discs."""
        self._remembered_s, self._discs = remembered_s, (discs.start, discs.stop)
        self._scans: deque[tuple[Scan, Pose]] = deque()
        # A ping's time, the disc's pose, the range, and whether that was closing in
        self._pings = np.full((PINGS_KEPT, 6), -math.inf)
        self._count = 0
        self._sightings: deque[tuple[float, Floats]] = deque()

    def hear(self, time: float, robot: Pose, readings: Floats) -> None:
        """Each reading is a disc and its range."""
        self._count, advanced = _echoes_advanced(
            self._pings, self._count, readings, *self._discs, time, *robot
        )
        self._sight(time, advanced)

    def see(self, scan: Scan, robot: Pose, returns: Floats) -> None:
        scans = self._scans
        scans.append((scan, robot.then(LASER_POSE)))
        while len(scans) > 1 and scan.time - scans[1][0].time >= SCANS_APART_S:
            scans.popleft()
        earlier, laser = scans[0]
        if (age := scan.time - earlier.time) >= SCANS_APART_S:
            advanced = _returns_advanced(returns, earlier.ranges, *laser, SLOWEST * age)
            self._sight(scan.time, advanced)

    def points(self, now: float) -> Floats:
        """Where it was lately seen, in the odometry frame."""
        if not self._sightings:
            return _NOWHERE
        fresh = [points for time, points in self._sightings if now - time <= self._remembered_s]
        return np.concatenate([_NOWHERE, *fresh])

    def _sight(self, time: float, points: Floats) -> None:
        if len(points):
            self._sightings.append((time, points))
        while self._sightings and time - self._sightings[0][0] > self._remembered_s:
            self._sightings.popleft()


@kernel
def _echoes_advanced(
    pings: Floats,
    count: int,
    readings: Floats,
    first_disc: int,
    end_disc: int,
    now: float,
    x: float,
    y: float,
    heading: float,
) -> tuple[int, Floats]:
    """Adds the readings to the pings, and gives their new count too."""
    advanced, found = np.empty_like(readings), 0
    for i in range(len(readings)):
        disc, distance, closes = int(readings[i, 0]), readings[i, 1], False
        if not first_disc <= disc < end_disc:
            continue
        at_x, at_y, facing = then(x, y, heading, SONAR_TABLE[disc])
        if math.isfinite(distance):
            echo = at_x + distance * math.cos(facing), at_y + distance * math.sin(facing)
            is_beside = FACES_ASIDE[disc] and distance < CLOSE_BY
            closes, had_closed = _closes_in(pings, now, *echo)
            # A glancing wall's range wavers, so closing in once is not enough.
            if (closes and had_closed) or (is_beside and _intrudes(pings, now, *echo)):
                advanced[found, 0], advanced[found, 1] = echo
                found += 1
        count += 1
        for column, value in enumerate((1.0 * now, at_x, at_y, facing, distance, 1.0 * closes)):
            pings[count % PINGS_KEPT, column] = value
    return count, advanced[:found]


@inlined
def _beyond(ping: Floats, x: float, y: float, half_cone: float) -> float:
    """How far beyond a point a ping reached, or NaN if the point was outside its cone."""
    dx, dy = x - ping[1], y - ping[2]
    distance = math.sqrt(dx * dx + dy * dy)
    along = dx * math.cos(ping[3]) + dy * math.sin(ping[3])
    return float(ping[4] - distance) if along >= distance * math.cos(half_cone) else math.nan


@kernel
def _closes_in(pings: Floats, now: float, x: float, y: float) -> tuple[bool, bool]:
    """Whether an echo has advanced at a robot's pace, and whether one that it follows had too."""
    slowest, had_closed = math.inf, False
    for i in range(len(pings)):
        age = now - pings[i, 0]
        if RECENT_S[0] <= age <= RECENT_S[1]:
            advance = _beyond(pings[i], x, y, SONAR_HALF_CONE)
            if math.isfinite(advance):
                slowest, had_closed = min(slowest, advance / age), had_closed or pings[i, 5] > 0
    return SLOWEST < slowest < FASTEST_ECHO, had_closed


@kernel
def _intrudes(pings: Floats, now: float, x: float, y: float) -> bool:
    """Whether an echo lies where pings passed through: a robot alongside hardly closes in."""
    passed = 0
    for i in range(len(pings)):
        if EARLIER_S[0] <= now - pings[i, 0] <= EARLIER_S[1]:
            if _beyond(pings[i], x, y, WIDE_CONE) < INTRUSION:
                return False
            passed += _beyond(pings[i], x, y, SONAR_HALF_CONE) >= INTRUSION
    return passed >= 2


@kernel
def _returns_advanced(
    returns: Floats, earlier: Floats, x: float, y: float, heading: float, least: float
) -> Floats:
    """Those that have advanced by more than `least` since a scan from the given pose."""
    cos, sin = math.cos(heading), math.sin(heading)
    advanced, count = np.empty_like(returns), 0
    for i in range(len(returns)):
        dx, dy = returns[i, 0] - x, returns[i, 1] - y
        from_right = bearing(sin * dx - cos * dy, cos * dx + sin * dy)
        beam = int(from_right / math.pi * (len(earlier) - 1) + 0.5)
        beyond = math.sqrt(dx * dx + dy * dy) + least
        if BEAMS_ASIDE <= beam < len(earlier) - BEAMS_ASIDE and beyond < earlier[beam]:
            nearest = math.inf
            for aside in range(beam - BEAMS_ASIDE, beam + BEAMS_ASIDE + 1):
                nearest = min(nearest, earlier[aside])
            if beyond < nearest < math.inf:
                advanced[count, 0], advanced[count, 1] = returns[i, 0], returns[i, 1]
                count += 1
    return advanced[:count]

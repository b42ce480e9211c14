"""What is itself coming nearer, such as another robot.

A point has advanced if it lies nearer to where a sensor was, a moment ago, than anything that the
sensor then saw in that direction. The robot's own motion cannot bring that about.
"""

import math
from collections import deque

import numpy as np

from lingodroids.geometry import Floats, Pose
from lingodroids.kernels import inlined, kernel
from lingodroids.onboard.pioneer import LASER_POSE, SONAR_HALF_CONE, SONAR_POSES
from lingodroids.onboard.scanner import Scan

SLOWEST = 0.12  # m/s: anything slower is lost in the sensors' noise
SCANS_APART_S = 0.5
BEAMS_ASIDE = 5  # as a scan's heading is a little out during a turn
# The ages of the pings that an echo is compared with
RECENT_S, EARLIER_S = (0.25, 0.75), (0.6, 2.2)
PINGS_KEPT = 7 * len(SONAR_POSES)  # each disc fires every 0.32 s
FASTEST_ECHO = 0.9  # m/s: a greater leap may be a glancing face that has begun to answer
SIDE_DISCS = {disc for disc, pose in enumerate(SONAR_POSES) if abs(math.sin(pose.heading)) > 0.7}
CLOSE_BY, INTRUSION = 0.9, 0.1  # metres
WIDE_CONE = math.radians(25)  # as an echo may come from anywhere on its arc


class Traffic:
    def __init__(self, remembered_s: float) -> None:
        self._remembered_s = remembered_s
        self._scans: deque[tuple[Scan, Pose]] = deque()
        # A ping's time, the disc's pose, the range, and whether that was closing in
        self._pings = np.full((PINGS_KEPT, 6), -math.inf)
        self._count = 0
        self._sightings: deque[tuple[float, Floats]] = deque()

    def hear(self, time: float, disc: int, facing: Pose, distance: float) -> None:
        """`facing` is the disc's pose in the odometry frame."""
        closes = False
        if math.isfinite(distance):
            echo, is_beside = facing.ahead(distance), disc in SIDE_DISCS and distance < CLOSE_BY
            closes, had_closed = _closes_in(self._pings, time, *echo)
            # A glancing wall's range wavers, so closing in once is not enough.
            if (closes and had_closed) or (is_beside and _intrudes(self._pings, time, *echo)):
                self._sight(time, np.array([echo]))
        self._count += 1
        self._pings[self._count % PINGS_KEPT] = time, *facing, distance, closes

    def see(self, scan: Scan, robot: Pose, returns: Floats) -> None:
        scans = self._scans
        scans.append((scan, robot.then(LASER_POSE)))
        while len(scans) > 1 and scan.time - scans[1][0].time >= SCANS_APART_S:
            scans.popleft()
        earlier, laser = scans[0]
        if (age := scan.time - earlier.time) >= SCANS_APART_S:
            advanced = _returns_advanced(returns, earlier.ranges, *laser, SLOWEST * age)
            if len(advanced):
                self._sight(scan.time, advanced)

    def points(self, now: float) -> Floats:
        """Where it was lately seen, in the odometry frame."""
        fresh = [points for time, points in self._sightings if now - time <= self._remembered_s]
        return np.concatenate(fresh) if fresh else np.empty((0, 2))

    def _sight(self, time: float, points: Floats) -> None:
        self._sightings.append((time, points))
        while time - self._sightings[0][0] > self._remembered_s:
            self._sightings.popleft()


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
        bearing = math.atan2(cos * dy - sin * dx, cos * dx + sin * dy)
        beam = round((bearing / math.pi + 0.5) * (len(earlier) - 1))
        if BEAMS_ASIDE <= beam < len(earlier) - BEAMS_ASIDE:
            nearest = math.inf
            for aside in range(beam - BEAMS_ASIDE, beam + BEAMS_ASIDE + 1):
                nearest = min(nearest, earlier[aside])
            if math.sqrt(dx * dx + dy * dy) + least < nearest < math.inf:
                advanced[count, 0], advanced[count, 1] = returns[i, 0], returns[i, 1]
                count += 1
    return advanced[:count]

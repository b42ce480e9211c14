"""How a robot that wakes with a map finds where it is. Until then, that map is left untouched."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from lingodroids.geometry import Floats, Point, Pose
from lingodroids.mapping.local_views import Match
from lingodroids.mapping.pose_cells import agree
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.senses.contrast import Image
from lingodroids.onboard.explorer import Explorer
from lingodroids.onboard.navigator import Navigator, Script

HOME_M = 1.0
ROLLED_M = 1.5  # from the last pose in its log, which can be 2 s old
STEADY, STEADY_S = 0.08, 3.0  # metres or radians
LOOKING_S = 5.0  # before it sets out
STRIDE_M, REMEMBERED_STRIDES = 0.2, 20
WITNESSES = 8  # strides that agree: doorways look alike for fewer
MAJORITY = 3  # times as many as agree on anywhere else


class Spot(NamedTuple):
    """Where it is expected to stand, so that one view is enough."""

    point: Point
    radius: float


class Finder:
    """It looks for the spots without moving, and then explores until many views agree."""

    def __init__(self, slam: RatSlam, spots: Sequence[Spot], scout: Navigator) -> None:
        """The scout drives by a new map of its own, which is thrown away."""
        self.scout = scout
        self._slam, self._spots = slam, spots
        self._script = self._search()
        self._steady: tuple[float, Pose] | None = None  # since when, and where
        self._strode_at = Pose()
        self._shifts: deque[list[Pose]] = deque(maxlen=REMEMBERED_STRIDES)  # scout's map to ours

    def steer(self) -> tuple[float, float]:
        next(self._script)
        return self.scout.velocity

    def look(self, time: float, odometry: Pose, image: Image, scan: Floats | None) -> bool:
        """True once it knows where it is, and has told the map."""
        scouted = self.scout.slam.update(time, odometry, image, scan)
        match = self._on_a_spot(time, image)
        if not match and self._strode_at.to(scouted).length >= STRIDE_M:
            self._strode_at = scouted
            match = self._witnessed(scouted, self._slam.recall(image, scan))
        if match:
            self._slam.wake(match.cell, match.offset.pose)
        return match is not None

    def _search(self) -> Script[None]:
        yield from self.scout.pause(LOOKING_S)
        while True:
            yield from Explorer(self.scout).sweep()

    def _on_a_spot(self, time: float, image: Image) -> Match | None:
        """It must see the same pose for a while, or else someone is still carrying it."""
        for match, pose in self._slam.recall(image) if self.scout.is_still else []:
            if any(math.dist(pose.point, point) <= radius for point, radius in self._spots):
                since, first = self._steady = self._steady or (time, pose)
                moved = first.to(pose)
                if max(moved.length, abs(moved.heading)) > STEADY:
                    break
                return match if time - since >= STEADY_S else None
        self._steady = None
        return None

    def _witnessed(self, scouted: Pose, sightings: list[tuple[Match, Pose]]) -> Match | None:
        self._shifts.append([pose.then(scouted.inverse()) for _, pose in sightings])
        strides = [[shift.then(scouted) for shift in shifts] for shifts in self._shifts]

        def support(pose: Pose) -> int:
            return sum(any(agree(pose, other) for other in stride) for stride in strides)

        for match, pose in sightings:
            rivals = [each for stride in strides for each in stride if not agree(pose, each, 2)]
            needed = min(WITNESSES, 2 * len(self._slam.map.live))
            if support(pose) >= max(needed, MAJORITY * max(map(support, rivals), default=0)):
                return match
        return None

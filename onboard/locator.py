"""Feeds the senses to the map, once the robot knows where on it it stands."""

from functools import partial

import numpy as np

from lingodroids.core import Output
from lingodroids.geometry import Pose, arc
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.recordings.runs import RecordedFrame
from lingodroids.onboard.arcos_driver import BaseState
from lingodroids.onboard.finder import HOME_M, ROLLED_M, Finder, Spot
from lingodroids.onboard.marks import Marks
from lingodroids.onboard.navigator import Navigator
from lingodroids.onboard.past import Past
from lingodroids.onboard.reflex import Senses
from lingodroids.onboard.scanner import Scan
from lingodroids.onboard.settings import RobotSettings
from lingodroids.onboard.steps import Frame

SCAN_LIFE_S = 0.25
BASE_LIFE_S = 1.0  # with older odometry, a view cannot be placed on the map
CARRIED_S = 25.0  # a base that was off for longer may have had its battery swapped elsewhere


class Locator:
    def __init__(
        self, past: Past, settings: RobotSettings, navigator: Navigator, rng: np.random.Generator
    ) -> None:
        self._new_finder = partial(_finder, past, settings, rng)
        self.finder = self._new_finder()  # while it is lost
        self._slam, self._navigator, self._recording = past.slam, navigator, settings.record
        self._base: BaseState | None = None
        self._scan: Scan | None = None

    def step(self, now: float, senses: Senses, frame: Frame | None, out: Output) -> None:
        """The frame, the scan and the odometry were captured at different times."""
        if senses.base and self._base and senses.base[0].time - self._base.time > CARRIED_S:
            self.finder = self._new_finder()
        if self.finder:
            self.finder.scout.sense(now, senses)
        self._scan = senses.scans[-1] if senses.scans else self._scan
        base = self._base = senses.base[-1] if senses.base else self._base
        if not base or (frame and frame.time - base.time > BASE_LIFE_S):
            return
        time = frame.time if frame else base.time
        pose, scan = _pose_at(base, time), None
        if frame and self._scan and abs(time - self._scan.time) <= SCAN_LIFE_S:
            scan = self._scan.points(pose.to(_pose_at(base, self._scan.time)))
        if self.finder and not (frame and self.finder.look(time, pose, frame.image, scan)):
            return
        self._slam.update(time, pose, frame.image if frame else None, scan)
        if self.finder:
            self.finder = None
            self._navigator.start_afresh()
        if frame and self._recording:
            out.log(RecordedFrame.of(time, pose, frame.image, scan))


def _finder(past: Past, settings: RobotSettings, rng: np.random.Generator) -> Finder | None:
    if not past.experiences:
        return None
    slam, marks, last = past.slam, past.marks, past.last_seen_at
    spots = [Spot(last, ROLLED_M)] if last else []
    if marks.home or not last:
        spots.append(Spot(slam.map.locate(marks.home or slam.here), HOME_M))
    sketch = RatSlam(slam.settings)
    return Finder(
        slam, spots, Navigator(sketch, Marks(), settings.safety.max_speed, settings.laser, rng)
    )


def _pose_at(base: BaseState, time: float) -> Pose:
    lag = time - base.time
    return base.pose.then(arc(base.speed * lag, base.turn_rate * lag))

"""RatSLAM (Milford and Wyeth 2010): local views, pose cells and the experience map in one step."""

import math

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats, Place, Pose
from lingodroids.mapping.drift import drift
from lingodroids.mapping.estimate import EXACTLY_HERE, Estimate
from lingodroids.mapping.experience_map import ExperienceMap
from lingodroids.mapping.local_views import Match
from lingodroids.mapping.perception import KeyFrame, Outfit, Perception, is_panorama
from lingodroids.mapping.pose_cells import PoseCells
from lingodroids.mapping.recognition import Recogniser, Sighting
from lingodroids.mapping.senses.contrast import Image
from lingodroids.mapping.settings import MappingSettings
from lingodroids.mapping.trace import Trace

__all__ = ["MappingSettings", "RatSlam"]

RECENT_M = 3.0  # a place made within this much driving is not yet a place to come back to
SURPRISE, SURPRISE_ANGLE = 0.25, math.radians(5)  # a correction that cannot wait
INSISTENCE_M = 1.2  # before it believes that it was carried: doorways look alike for less
INDEPENDENT_LINKS = 30  # on a longer way, a bias not yet learned outgrows the scatter
PLAUSIBLE = 4.0  # standard deviations
LEAST_DRIFT = Estimate.within(Pose(), 0.25, math.radians(3)).covariance
CAMERA_SLACK = Estimate.within(Pose(), 0.1, math.radians(2)).covariance
MERGE_RADIUS, MERGE_ANGLE = 0.25, 0.2
LINKS_PER_RELAXATION = 60
MIN_SPEED = 0.1


class RatSlam:
    """The robot is always at an `offset` from one experience, its `anchor`."""

    def __init__(self, settings: MappingSettings | None = None) -> None:
        self.settings = settings or MappingSettings()
        self.map = ExperienceMap()
        self.anchor = self.map.add(Pose(), 0.0)
        self.perception: Perception | None = None
        self.trace = Trace(self.map)
        self._recent: dict[int, float] = {}  # experiences, and the distance driven when made
        self._key_offset = EXACTLY_HERE  # at the last key frame
        self._origin: Pose | None = None  # the first odometry
        self._doubtful = False  # whether the senses lost track since the anchor was taken
        self._time = self._driven = self._recognised_at = 0.0
        self._leg_m = self._leg_s = 0.0  # driven since the anchor was taken
        self._insisted_m = 0.0  # driven with the pose cells at a place that drift cannot explain
        self._new_links = 0

    @property
    def offset(self) -> Pose:
        return self._key_offset.pose.then(self.perception.since if self.perception else Pose())

    @property
    def pose(self) -> Pose:
        return self.map.pose(self.anchor).then(self.offset)

    @property
    def here(self) -> Place:
        return Place(self.anchor, *self.offset.point)

    @property
    def frames(self) -> int:
        return len(self.trace)

    @property
    def revisits(self) -> dict[int, int]:
        """Each frame that it accepts as a place seen before, and the earlier frame."""
        return self.trace.revisits(bool(self.perception and self.perception.eye.sense.calibrates))

    @property
    def senses(self) -> str:
        if not self.perception:
            return "nothing yet"
        return " and ".join(each.sense.name for each in self.perception.looks)

    def trajectory(self) -> list[tuple[float, Pose]]:
        """Where the robot was at each frame, by today's map."""
        return self.trace.trajectory()

    def update(
        self,
        time: float,
        odometry: Pose | None = None,
        image: Image | None = None,
        scan: Floats | None = None,
    ) -> Pose:
        """Take one frame. A scan is its points in the robot's frame, in beam order."""
        _check_frame(time, odometry, image, scan)
        scan = scan if self.settings.scan_matching else None
        if not self.perception and odometry:  # a camera or a laser takes seconds to start
            self._origin = self._origin or odometry
            self._key_offset = EXACTLY_HERE._replace(pose=self._origin.to(odometry))
        if not self.perception and (image is not None or scan is not None):
            by_camera = image is not None and (
                scan is None or is_panorama(self.settings, image.shape)
            )
            shape = (image.shape[0], image.shape[1]) if image is not None and by_camera else None
            self.equip(Outfit(odometry is not None, shape))
        self.trace.begin_frame()
        if self.perception:
            before = self.perception.since
            frame = self.perception.step(time, odometry, image, scan)
            moved = before.to(frame.motion.pose if frame else self.perception.since).length
            self._leg_m += moved
            self._leg_s += min(max(time - self._time, 0), moved / MIN_SPEED)
            self._time = time
            if frame:
                self._key_frame(self.perception, frame)
        offset = self.offset
        self.trace.end_frame(time, self.anchor, offset)
        return self.map.pose(self.anchor).then(offset)

    def finish(self) -> None:
        """Correct the map exactly, which on a large map takes longer than a frame."""
        self.map.relax()

    def wake(self, anchor: int, offset: Pose) -> None:
        """Start where it was switched off, knowing that it may have been moved since."""
        self.anchor, self._key_offset = anchor, Estimate(offset, LEAST_DRIFT)
        self._doubtful = True
        if self.perception:
            self.perception.break_off()
            self._recogniser.settle(self.pose)

    def recall(self, image: Image, scan: Floats | None = None) -> list[tuple[Match, Pose]]:
        """Every place that one frame could be at, with its pose there. It changes nothing."""
        if not self.perception:
            return []
        eye, laser = self.perception.eye, self.perception.laser
        view = eye.sense.perceive(self.perception.upright(image))
        checked = (eye.check(cell, view, guess) for cell, guess in eye.recall(view, ignored=()))
        matches = [match for match in checked if match]
        if scan is not None and matches and laser.memories:
            swept = laser.sense.perceive(scan)
            matches = [each for each in matches if laser.check(each.cell, swept, _loosely(each))]
        return [(match, self._recogniser.pose_at(match)) for match in matches]

    def equip(self, outfit: Outfit) -> Perception:
        self.perception = Perception(self.settings, outfit)
        self.pose_cells = PoseCells(*self.settings.pose_cells)
        self._recogniser = Recogniser(self.map, self.perception.eye, self.pose_cells)
        self._recogniser.settle(self.pose)
        return self.perception

    def _key_frame(self, perception: Perception, frame: KeyFrame) -> None:
        if not perception.eye.memories:
            if self.offset != Pose():
                self._key_offset = perception.odometer.expect(self.offset)
                self._take_anchor(self.map.add(self.pose, self._time), EXACTLY_HERE)
            self._learn(perception)
            self._doubtful = False
            return
        self._key_offset = self._key_offset.then(frame.motion)
        self._doubtful |= frame.doubtful
        self.trace.recognise(self.frames, None)
        self._driven += frame.motion.pose.length
        self._recent = {k: at for k, at in self._recent.items() if self._driven - at < RECENT_M}

        view = perception.looks[perception.eye]
        accepted = self._recogniser.step(
            self.frames, view, frame.motion.pose, self.pose, self._recent
        )
        accepted.sort(key=lambda each: each.match.offset.pose.length)
        sighting = next((each for each in accepted if self._explain(perception, each.match)), None)
        stride = min(frame.motion.pose.length, INSISTENCE_M / 3)
        self._insisted_m = max(self._insisted_m + (stride if accepted else -stride), 0)
        if sighting:
            self._insisted_m = 0.0
            self._recognise(perception, sighting)
        if self._doubtful or self._is_new_ground():
            self._take_anchor(self.map.add(self.pose, self._time), EXACTLY_HERE)
            self._learn(perception)

    def _explain(self, perception: Perception, match: Match) -> bool:
        """Whether drift could put the robot there. Failing that, being carried might."""
        error = self.pose.to(self._recogniser.pose_at(match))
        if not _is_surprising(error):
            return True
        has_wheels = perception.outfit.wheels
        covariance, doubtful, links = drift(self.map, self.anchor, self.pose, match.cell)
        covariance *= 1 + has_wheels * links / INDEPENDENT_LINKS
        covariance += self._key_offset.covariance + match.offset.covariance + LEAST_DRIFT
        if Estimate(Pose(), covariance).surprise(error) <= PLAUSIBLE:
            return True
        if self._doubtful or not doubtful or (has_wheels and self._insisted_m < INSISTENCE_M):
            return False
        if self._by_laser(perception, match) is None:
            return False
        self.map.links.remove(*doubtful[0])
        self._doubtful = True  # so that a wrong recovery can be undone in its turn
        return True

    def _recognise(self, perception: Perception, sighting: Sighting) -> None:
        match, believed = sighting.match, self.pose
        for each in [*self._recogniser.witnesses(sighting, believed), sighting]:
            if each.match.cell not in self._recent:
                self.trace.recognise(each.frame, each.match.cell)
        error = believed.to(self._recogniser.pose_at(match))
        surprised = _is_surprising(error)
        nearer = match.cell != self.anchor and match.offset.pose.length < self.offset.length
        wandered = self._leg_m > 2 * self.settings.experience_spacing_m
        if surprised or nearer or wandered or self._doubtful:
            if self.settings.learn_odometry and not self._doubtful:
                perception.odometer.learn_veer(error.heading, self._driven - self._recognised_at)
            self._take_anchor(match.cell, (self._by_laser(perception, match) or match).offset)
        self._recognised_at = self._driven
        if surprised or self._new_links >= LINKS_PER_RELAXATION:
            self._correct_map(perception)

    def _by_laser(self, perception: Perception, match: Match) -> Match | None:
        """The camera's match as a laser measures it, if there is one. None if that disagrees."""
        laser = perception.laser
        has_scans = laser in perception.looks and match.cell in laser.memories
        if laser is perception.eye or not has_scans:
            return match
        return laser.check(match.cell, laser.present, _loosely(match))

    def _is_new_ground(self) -> bool:
        spacing = self.settings.experience_spacing_m
        if self.offset.length < spacing:
            return False
        # Where a known place has stayed unrecognised, its looks have changed.
        changed = self._driven - self._recognised_at > 2 * spacing
        return changed or not self._recogniser.nearby(self.pose, spacing)

    def _learn(self, perception: Perception) -> None:
        for each in perception.looks:
            each.learn(self.anchor, each.present)
        self.trace.learn(self.anchor)
        self._recent[self.anchor] = self._driven

    def _take_anchor(self, experience: int, offset: Estimate) -> None:
        step = self._key_offset.then(offset.inverse())
        pace = self._leg_s / self._leg_m if self._leg_s else 1 / MIN_SPEED
        links = self.map.links
        known = len(links)
        links.add(self.anchor, experience, step, pace * step.pose.length + 0.01, self._doubtful)
        self._new_links += len(links) - known
        self.anchor, self._key_offset, self._doubtful = experience, offset, False
        self._leg_m = self._leg_s = 0.0

    def _correct_map(self, perception: Perception) -> None:
        self.map.relax(around=self.anchor)
        self._new_links = 0
        table = self.map.links.table
        ahead, left, turn = table["step"].T
        twins = (np.hypot(ahead, left) < MERGE_RADIUS) & ~table["doubtful"]
        twins &= perception.eye.sense.all_round | (np.abs(turn) < MERGE_ANGLE)
        for older, newer in table["ends"][twins].tolist():
            if older != self.anchor and (self.map.heirs[[older, newer]] == (older, newer)).all():
                self.map.merge(older, into=newer)
                perception.eye.forget(older)
                perception.laser.forget(older)
        self._recogniser.settle(self.pose)


def _check_frame(
    time: float, odometry: Pose | None, image: Image | None, scan: Floats | None
) -> None:
    if not math.isfinite(time + sum(odometry or ())):
        raise UserError(f"A frame's time and odometry must be numbers, not {time} and {odometry}.")
    if image is not None and (image.ndim != 2 or image.dtype != np.uint8 or min(image.shape) < 4):
        raise UserError(f"An image must be grey uint8 rows, not {image.dtype} of {image.shape}.")
    if scan is not None and scan.shape[1:] != (2,):
        raise UserError(f"A scan must be rows of x and y, not an array of {scan.shape}.")


def _loosely(match: Match) -> Estimate:
    return Estimate(match.offset.pose, match.offset.covariance + CAMERA_SLACK)


def _is_surprising(error: Pose) -> bool:
    return error.length > SURPRISE or abs(error.heading) > SURPRISE_ANGLE

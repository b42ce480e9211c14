"""RatSLAM (Milford and Wyeth 2010): local views, pose cells and the experience map in one step."""

import math
from collections import deque

import numpy as np

from lingodroids.geometry import Floats, Place, Pose
from lingodroids.mapping.experience_map import ExperienceMap, Link
from lingodroids.mapping.local_views import LocalViews, Match
from lingodroids.mapping.panorama import Image, estimate_nearness, prepare
from lingodroids.mapping.pose_cells import PoseCells, separation
from lingodroids.mapping.routes import Routes
from lingodroids.settings import Fraction, Positive, Settings

PACKET_RADIUS, PACKET_ANGLE = 0.6, math.radians(20)  # how far a view may be from the packet
DRIFT = 0.004  # metres for each metre squared: 1° a metre opens a loop by about 0.003
KEY_FRAME_TURN = 0.8
MERGE_RADIUS = 0.2
SURPRISE, SURPRISE_ANGLE = 0.25, math.radians(5)  # a correction that cannot wait
LINKS_PER_RELAXATION = 60
MIN_SPEED = 0.1
TRACK_PERIOD = 0.5


class MappingSettings(Settings, frozen=True):
    key_frame_m: Positive = 0.2
    experience_spacing_m: Positive = 0.45
    min_likeness: Fraction = 0.65


class RatSlam:
    """The robot is always at an `offset` from one experience, its `anchor`."""

    def __init__(self, settings: MappingSettings) -> None:
        self.settings = settings
        self.views = LocalViews(settings.min_likeness)
        self.pose_cells = PoseCells()
        self.map = ExperienceMap()
        self.anchor = self.map.add(Pose(), 0.0)
        self.offset = Pose()
        self.track: list[tuple[float, int, Pose]] = []  # time, anchor and offset
        self._odometry: Pose | None = None
        self._time = 0.0
        self._key_frames: deque[tuple[Floats, Pose]] = deque(maxlen=2)  # each with its odometry
        self._driven = self._driving_time = 0.0  # since the anchor was taken
        self._unrecognised = math.inf  # metres since a view was recognised
        self._new_links = 0

    @property
    def pose(self) -> Pose:
        return self.map.pose(self.anchor).then(self.offset)

    @property
    def here(self) -> Place:
        return Place(self.anchor, *self.offset.point)

    def trajectory(self) -> list[tuple[float, Pose]]:
        """Where the robot has been, by today's map."""
        return [(time, self.map.pose(anchor).then(offset)) for time, anchor, offset in self.track]

    def update(self, time: float, odometry: Pose, image: Image | None) -> None:
        if self._odometry is not None and odometry != self._odometry:
            motion = self._odometry.to(odometry)
            self.offset = self.offset.then(motion)
            self._driven += motion.length
            self._unrecognised += motion.length
            self._driving_time += min(time - self._time, motion.length / MIN_SPEED)
        self._odometry, self._time = odometry, time

        if image is not None:
            since = self._key_frames[-1][1].to(odometry) if self._key_frames else None
            if since is None:
                view = prepare(image)
                self.views.learn(self.anchor, view, estimate_nearness(view, []))
                self._key_frames.append((view, odometry))
            elif since.length >= self.settings.key_frame_m or abs(since.heading) >= KEY_FRAME_TURN:
                self._key_frame(prepare(image), odometry, since)
        if not self.track or time - self.track[-1][0] >= TRACK_PERIOD - 1e-6:
            self.track.append((time, self.anchor, self.offset))

    def _key_frame(self, view: Floats, odometry: Pose, motion: Pose) -> None:
        believed = self.pose
        nearby = self.map.within(believed.point, self.settings.experience_spacing_m)
        matches = self.views.recall(view, expected=nearby[:3])
        seen = [self.map.pose(match.cell).then(match.offset) for match in matches]
        packet = self.pose_cells.step(motion, seen)
        accepted = [
            match
            for match, pose in zip(matches, seen, strict=True)
            if _agree(packet, pose)
            and self._could_have_drifted(match.cell, believed.to(pose).length)
        ]
        if accepted:
            self._recognise(min(accepted, key=lambda match: match.offset.length))
        if self._is_new_ground(accepted, nearby):
            self._create(view, odometry)
        self._key_frames.append((view, odometry))

    def _could_have_drifted(self, cell: int, error: float) -> bool:
        """Whether odometry could be so far wrong over the known way to an experience."""
        if error <= PACKET_RADIUS:
            return True
        way = self.map.poses[Routes(self.map, cell).way_from(self.anchor), :2]
        metres = self._driven + float(np.hypot(*np.diff(way, axis=0).T).sum())
        return error <= PACKET_RADIUS + DRIFT * metres**2

    def _is_new_ground(self, accepted: list[Match], nearby: list[int]) -> bool:
        spacing = self.settings.experience_spacing_m
        if self.offset.length < spacing:
            return False
        if accepted:
            return all(match.offset.length >= spacing for match in accepted)
        # Where a known place has stayed unrecognised, its looks have changed.
        return not nearby or self._unrecognised > 2 * spacing

    def _recognise(self, match: Match) -> None:
        self._unrecognised = 0.0
        if match.cell == self.anchor:
            if self._driven > 2 * self.settings.experience_spacing_m:
                self._take_anchor(match.cell, match.offset)
            return
        error = self.pose.to(self.map.pose(match.cell).then(match.offset))
        surprised = error.length > SURPRISE or abs(error.heading) > SURPRISE_ANGLE
        if surprised or match.offset.length < self.offset.length:
            self._take_anchor(match.cell, match.offset)
        if surprised or self._new_links >= LINKS_PER_RELAXATION:
            self._correct_map()

    def _create(self, view: Floats, odometry: Pose) -> None:
        experience = self.map.add(self.pose, self._time)
        others = [(other, odometry.to(pose)) for other, pose in self._key_frames]
        self.views.learn(experience, view, estimate_nearness(view, others))
        self._take_anchor(experience, Pose())

    def _take_anchor(self, experience: int, offset: Pose) -> None:
        step = self.offset.then(offset.inverse())
        pace = self._driving_time / self._driven if self._driving_time else 1 / MIN_SPEED
        links = len(self.map.links)
        self.map.link(self.anchor, experience, Link(step, self._driven, pace * step.length + 0.01))
        self._new_links += len(self.map.links) - links
        self.anchor, self.offset = experience, offset
        self._driven = self._driving_time = 0.0

    def _correct_map(self) -> None:
        self.map.relax()
        self._new_links = 0
        for older, newer in list(self.map.links):
            link = self.map.links.get((older, newer))
            if link and link.step.length < MERGE_RADIUS and older != self.anchor:
                self.map.merge(older, into=newer)
                self.views.forget(older)
        # Views excite the cells of their corrected poses, so the packet must move with the map.
        self.pose_cells.reset(self.pose)


def _agree(a: Pose, b: Pose) -> bool:
    distance, angle = separation(a, b)
    return distance <= PACKET_RADIUS and angle <= PACKET_ANGLE

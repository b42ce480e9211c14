"""From what the sensors read to key frames: how the robot moved, and what it now sees."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats, Pose
from lingodroids.mapping.estimate import EXACTLY_HERE, Estimate
from lingodroids.mapping.local_views import LocalViews
from lingodroids.mapping.odometer import Odometer
from lingodroids.mapping.senses.contrast import Image
from lingodroids.mapping.senses.features import Features
from lingodroids.mapping.senses.glance import Glance
from lingodroids.mapping.senses.laser import Laser
from lingodroids.mapping.senses.panorama import Panorama
from lingodroids.mapping.senses.sense import Sense, View
from lingodroids.mapping.settings import MappingSettings

KEY_FRAME_TURN = 0.4
PANORAMIC_ASPECT = 3.0
USUAL_FIELD_OF_VIEW = math.radians(60)
FEATURE_PIXELS = 128 * 96  # a smaller picture has too few features
UNCHANGED = 1.5  # grey levels, between two thumbnails
BLIND_STEP = 1.0, 0.7  # the spread of a step that nothing measured, in metres and radians


class KeyFrame(NamedTuple):
    motion: Estimate  # since the last one
    doubtful: bool  # the senses lost track on the way


class Outfit(NamedTuple):
    """What the robot senses with. The first reading settles it, though a laser may join later."""

    wheels: bool
    image_shape: tuple[int, int] | None  # if places are recognised by camera


class Perception:
    def __init__(self, settings: MappingSettings, outfit: Outfit) -> None:
        self.outfit = outfit
        self.odometer = Odometer(settings.wheels)
        self.laser = LocalViews(Laser())
        self.eye = self.laser  # the sense that recognises places
        if outfit.image_shape:
            self.eye = LocalViews(_camera(settings, outfit.image_shape, outfit.wheels))
        self.senses = {"laser": self.laser} | ({"camera": self.eye} if outfit.image_shape else {})
        self.since = Pose()  # the motion since the last key frame
        self.looks: dict[LocalViews, View] = {}  # at the last key frame, to compare with memories
        self._settings = settings
        self._reckoned = Pose()
        self._odometry: Pose | None = None  # at the last key frame
        self._thumbnail: Image | None = None
        self._speed = self._seen_at = 0.0

    def step(
        self, time: float, odometry: Pose | None, image: Image | None, scan: Floats | None
    ) -> KeyFrame | None:
        self._check(odometry, image, scan)
        self._odometry = self._odometry or odometry
        counted = self._odometry.to(odometry) if self._odometry and odometry else None
        if counted:
            self.since = self.odometer.correct(counted)
        image = image if image is None else self.upright(image)
        readings = {self.eye: image} | {self.laser: scan}
        if readings[self.eye] is None or (self.looks and self._is_idle(counted, image)):
            return None
        views = {
            each: each.sense.perceive(seen) for each, seen in readings.items() if seen is not None
        }
        tracker = self.laser if self.laser in views and self.laser in self.looks else self.eye

        motion: Estimate | None = EXACTLY_HERE
        guess = self.odometer.expect(counted) if counted else self._coast(time)
        if self.looks:
            motion = self._follow(tracker, views[tracker], guess, counted)
            if not counted and motion and self._has_stayed(tracker, views[tracker], motion):
                self.since = motion.pose
                return None
            if motion and tracker is not self.eye:
                guess, motion = motion, motion if self._confirms(views[self.eye], motion) else None
        frame = KeyFrame(motion or guess, doubtful=motion is None)
        self._keep(time, frame, views, tracker)
        self._odometry, self._thumbnail = odometry, None if counted else _thumbnail(image)
        return frame

    def break_off(self) -> None:
        """The next frame does not follow from the last."""
        self._odometry, self.since, self.looks = None, Pose(), {}
        for each in (self.eye, self.laser):
            each.lose_track()

    def upright(self, image: Image) -> Image:
        return image[:, ::-1] if self._settings.mirrored else image

    def _check(self, odometry: Pose | None, image: Image | None, scan: Floats | None) -> None:
        if (odometry is not None) != self.outfit.wheels:
            began = "with" if self.outfit.wheels else "without"
            raise UserError(f"This map was begun {began} odometry. Give every frame {began} it.")
        needed, other = (scan, image) if self.eye is self.laser else (image, scan)
        if not self.looks and needed is None and other is not None:
            raise UserError(f"This map was made with {self.eye.sense.name}. Give its readings.")

    def _is_idle(self, counted: Pose | None, image: Image | None) -> bool:
        if counted:
            return not self._is_far_enough(counted)
        before, now = self._thumbnail, _thumbnail(image)
        if before is None or now is None:
            return False
        return bool(cv2.absdiff(before, now).mean() < UNCHANGED)

    def _confirms(self, view: View, motion: Estimate) -> bool:
        """Offices are so alike that a scan of somewhere else often fits, so the camera must agree.

        Only in a doorway does that take the enriched view, which costs more.
        """
        eye, follow = self.eye, self.eye.sense.follow
        return bool(follow(self.looks[eye], view, motion) or follow(eye.present, view, motion))

    def _has_stayed(self, tracker: LocalViews, view: View, motion: Estimate) -> bool:
        """Look-alike views also suggest no motion, so this takes the check of a known place."""
        if self._is_far_enough(motion.pose):
            return False
        return tracker.sense.compare(tracker.present, view, motion) is not None

    def _is_far_enough(self, motion: Pose) -> bool:
        return motion.length >= self._settings.key_frame_m or abs(motion.heading) >= KEY_FRAME_TURN

    def _coast(self, time: float) -> Estimate:
        ahead = np.clip(self._speed * (time - self._seen_at), -BLIND_STEP[0], BLIND_STEP[0])
        return Estimate.within(Pose(float(ahead)), *BLIND_STEP)

    def _follow(
        self, tracker: LocalViews, view: View, guess: Estimate, counted: Pose | None
    ) -> Estimate | None:
        motion = tracker.sense.follow(tracker.present, view, guess)
        if motion and counted and not self._settings.learn_odometry:
            return guess
        if motion and counted and tracker.sense.calibrates:
            self.odometer.learn(counted, motion)
        return motion

    def _keep(
        self, time: float, frame: KeyFrame, views: dict[LocalViews, View], tracker: LocalViews
    ) -> None:
        if not frame.doubtful and time > self._seen_at:
            self._speed = frame.motion.pose.x / (time - self._seen_at)
        self._reckoned = self._reckoned.then(frame.motion.pose)
        self._seen_at, self.since = time, Pose()
        for each, view in views.items():
            if frame.doubtful:
                each.lose_track()
            each.see(view, self._reckoned)
        # Enriching takes time, which only the tracker has to spend on every key frame.
        self.looks = views | {tracker: tracker.present}


def is_panorama(settings: MappingSettings, shape: tuple[int, ...]) -> bool:
    degrees = settings.field_of_view_deg
    return degrees == 360 if degrees else shape[1] >= PANORAMIC_ASPECT * shape[0]


def _camera(settings: MappingSettings, shape: tuple[int, int], wheels: bool) -> Sense:
    angle = math.radians(settings.field_of_view_deg) or USUAL_FIELD_OF_VIEW
    if is_panorama(settings, shape):
        angle = math.tau
        if settings.check_images:
            return Panorama(wheels)
    elif settings.check_images and math.prod(shape) >= FEATURE_PIXELS:
        return Features(angle, wheels)
    return Glance(angle, settings.glance_size, settings.glance_shifts, wheels)


def _thumbnail(image: Image | None) -> Image | None:
    if image is None:
        return None
    return np.asarray(cv2.resize(image, (32, 16), interpolation=cv2.INTER_AREA), np.uint8)

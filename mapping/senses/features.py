"""A forward-facing camera. Two pictures of a place share features, under a zoom and a pan.

One camera cannot tell distance, so a zoom becomes metres as if the scene were DEPTH away.
"""

import math

import cv2
import numpy as np

from lingodroids.geometry import Floats, Ints, Pose
from lingodroids.mapping.estimate import Estimate
from lingodroids.mapping.senses.contrast import contrast
from lingodroids.mapping.senses.sense import Fit, Reading, Trail, View

PIXELS = 256 * 192  # pictures are scaled to this area
TEMPLATE = (32, 24)
FEATURES = 400
DEPTH = 4.0
TOLERANCE = 4  # pixels
SAME_PLACE = 40, 1.25  # the fewest features that must agree, and the most zoom
NEXT_FRAME = 12, 1.8


class Features:
    name = "a forward camera"
    reach = DEPTH * math.log(SAME_PLACE[1])
    template_shape = TEMPLATE[1], TEMPLATE[0]
    all_round = calibrates = False

    def __init__(self, field_of_view: float, has_wheels: bool) -> None:
        self.shifts: Ints = np.arange(-6, 7)
        self.column = field_of_view / TEMPLATE[0]
        self._field_of_view = field_of_view
        self._has_wheels = has_wheels
        self._equaliser = cv2.createCLAHE(3, (4, 4))
        self._orb = cv2.ORB.create(
            FEATURES, nlevels=6, edgeThreshold=15, patchSize=25, fastThreshold=7
        )
        self._matcher = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True)

    def perceive(self, reading: Reading) -> View:
        scale = math.sqrt(PIXELS / reading.size)
        small = cv2.resize(reading, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        even = self._equaliser.apply(small)
        corners = self._orb.detect(even)
        for corner in corners:
            corner.angle = 0  # the camera is upright, and turned patches would only confuse
        corners, descriptors = self._orb.compute(even, corners)
        points = np.array([corner.pt for corner in corners], np.float32).reshape(-1, 2)
        points -= np.array(small.shape[::-1], np.float32) / 2
        focal = small.shape[1] / self._field_of_view  # pixels a radian
        descriptors = descriptors if corners else np.zeros((0, 32), np.uint8)
        return contrast(reading, TEMPLATE, wraps=False), points, descriptors, np.array([focal])

    def enrich(self, view: View, trail: Trail) -> View:
        return view

    def template(self, view: View) -> Floats:
        return view[0]

    def follow(self, previous: View, view: View, guess: Estimate) -> Estimate | None:
        fit = self._fit(previous, view, *NEXT_FRAME)
        return fit and (guess if self._has_wheels else fit.offset)

    def compare(self, memory: View, view: View, guess: Estimate) -> Fit | None:
        return self._fit(memory, view, *SAME_PLACE)

    def _fit(self, memory: View, view: View, fewest: int, most_zoom: float) -> Fit | None:
        (_, before, known, _), (_, now, seen, [focal]) = memory, view
        pairs = self._matcher.match(known, seen) if min(len(known), len(seen)) >= fewest else ()
        if len(pairs) < fewest:
            return None
        source, target = np.array([(pair.queryIdx, pair.trainIdx) for pair in pairs]).T
        warp, agree = cv2.estimateAffinePartial2D(
            before[source], now[target], ransacReprojThreshold=TOLERANCE, maxIters=300
        )
        if warp is None or agree.sum() < fewest:
            return None
        zoom = math.hypot(warp[0, 0], warp[1, 0])
        if not 1 / most_zoom <= zoom <= most_zoom:
            return None
        step = Pose(DEPTH * math.log(zoom), 0, float(warp[0, 2] / focal))
        offset = Estimate.within(step, 0.15 + 0.3 * step.length, 0.05 + 0.3 * abs(step.heading))
        return Fit(offset, int(agree.sum()) / FEATURES)

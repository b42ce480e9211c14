"""Where a standing partner is, from the ranges that beeps gave as this robot moved."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from lingodroids.geometry import Floats, Point, distances
from lingodroids.onboard.navigator import Navigator
from lingodroids.onboard.pioneer import BODY_RADIUS

REMEMBERED = 10  # ranges
RANGE_ERROR = 0.04  # of the range, and as many metres again
ECHO_COST = 2.0  # the most that a range can count against a nearer spot: it may be of an echo
MISFIT_COST = 6.0  # and against a farther one
UNSEEN_COST = 4.0  # the most for a spot where the range sensors show no body
OFF_MAP_M, OFF_BODY_M = 0.8, 0.06  # each costs as much as one range error
NEAR_SIDE = np.linspace(-1, 1, 5)
BEARINGS = np.linspace(0, math.tau, 120, endpoint=False)
_RING = np.column_stack([np.cos(BEARINGS), np.sin(BEARINGS)])


class Whereabouts:
    def __init__(self, navigator: Navigator) -> None:
        self.guess: Point | None = None  # on the map: the likeliest spot
        self.mean = navigator.slam.pose.point  # of all the spots, by how likely each is
        self.doubt_m = math.inf
        self._navigator = navigator
        self._fixes: list[list[float]] = []  # by odometry: x, y and the range

    def add(self, listened_from: Floats, metres: float) -> None:
        navigator = self._navigator
        self._fixes.append([*listened_from.tolist(), metres])
        fixes = np.array(self._fixes[-REMEMBERED:])
        spots = np.vstack([fix[:2] + fix[2] * _RING for fix in fixes[-2:]])
        errors = (cdist(spots, fixes[:, :2]) - fixes[:, 2]) / (RANGE_ERROR * (1 + fixes[:, 2]))
        cost = np.minimum(errors**2, np.where(errors < 0, ECHO_COST, MISFIT_COST)).sum(axis=1)

        # A robot stands where robots can drive, and the range sensors see its body.
        on_map, chart = navigator.map_to_odometry().inverse().carry(spots), navigator.slam.map
        cost += (cdist(on_map, chart.poses[chart.live, :2]).min(axis=1) / OFF_MAP_M) ** 2
        navigator.look()
        east, north = (navigator.odometry.point - spots).T
        sides = np.arctan2(north, east)[:, None] + NEAR_SIDE
        outlines = spots[:, None] + BODY_RADIUS * np.stack([np.cos(sides), np.sin(sides)], axis=2)
        gaps = navigator.surroundings.clearance_at(outlines)
        cost += np.minimum(((gaps / OFF_BODY_M) ** 2).mean(axis=1), UNSEEN_COST)
        x, y = on_map[cost.argmin()].tolist()
        self.guess = x, y
        weights = np.exp((cost.min() - cost) / 2)
        x, y = np.average(on_map, axis=0, weights=weights).tolist()
        self.mean = x, y
        self.doubt_m = float(np.average(distances(on_map, self.mean), weights=weights))

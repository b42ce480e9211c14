"""Visiting everywhere that can be reached."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from lingodroids.geometry import Floats, Place, distances
from lingodroids.mapping.routes import Routes
from lingodroids.onboard.navigator import Navigator, Script
from lingodroids.onboard.wandering import PATIENCE, from_start

COVERED_M = 0.8  # ground this near to where the robot has been needs no visit
TRIED_M = 0.45
NEAR_M = 1.8  # near enough to judge a lead by the range sensors
LEAD_M = 1.3
LEAD_CLEARANCE = 0.36
SIGHT_CLEARANCE = 0.1
NOTE_EVERY_M = 0.3
CROWDED_S = 300.0  # the least that a robot in a crowd explores for
GROWTH = 1.1
HOME_GROUND_M = 13.0  # of driving: far enough to take in where the others began
MAX_RANGE_M = 1000.0
TURN_COST_S = 2.0  # for each radian, so that it keeps going the way it faces

_ANGLES, _ALONG = np.linspace(0, math.tau, 20, endpoint=False), np.linspace(0.3, LEAD_M, 12)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_SIGHT_LINES = _ALONG[:, None] * _DIRECTIONS[:, None]


class Explorer:
    """One sweep of everywhere reachable. A lead is open floor that it has seen and not visited."""

    def __init__(self, navigator: Navigator, range_m: float = math.inf) -> None:
        self._navigator = navigator
        self._range_m = range_m  # from where the robot began
        self._slam = navigator.slam
        # Rows of places. Known places are leads too: a door beside one may have opened.
        self._leads: Floats = np.outer(self._slam.map.live, (1.0, 0.0, 0.0))
        self._visited = self._tried = self._given_up = self._leads[:0]
        self._setbacks = 0

    def sweep(self) -> Script[None]:
        yield from self._navigator.pause(1.0)  # for the range sensors' first look
        self._navigator.look()
        self._look_around()
        while lead := self._best_lead():
            yield from self._navigator.travel(lead, partial(self._is_settled, lead))
            self._tried = np.vstack([self._tried, lead])
            self._look_around()

    def take_up_again(self) -> None:
        """The leads that it found blocked, as another robot may have stood in a doorway."""
        self._leads, self._tried = self._given_up, self._tried[:0]

    def widen(self) -> bool:
        """False if it has left no lead for being out of range."""
        self._range_m += HOME_GROUND_M / 2
        return len(self._leads) > 0 and self._range_m < MAX_RANGE_M

    def _is_settled(self, lead: Place, setbacks: int) -> bool:
        if self._navigator.distance_to(self._noted) > NOTE_EVERY_M:
            self._look_around()
        gap = self._navigator.distance_to(lead)
        hindered, self._setbacks = setbacks > self._setbacks, setbacks
        shut = gap < NEAR_M and (hindered or not self._is_open(self._locate(np.array([lead])))[0])
        return shut or gap < COVERED_M / 2 or setbacks > PATIENCE

    def _look_around(self) -> None:
        self._noted = self._slam.here
        self._visited = np.vstack([self._visited, self._noted])
        clearance = self._navigator.surroundings.clearance_at(
            self._navigator.odometry.carry(_SIGHT_LINES)
        )
        in_sight = np.minimum.accumulate(clearance, axis=1) > SIGHT_CLEARANCE
        # The farthest open point of each line: sonar sees only a little way into a corridor.
        reach = np.where(in_sight & (clearance > LEAD_CLEARANCE), _ALONG, 0).max(axis=1)
        ends = self._slam.offset.carry((reach[:, None] * _DIRECTIONS)[reach > COVERED_M])
        found = np.column_stack([np.full(len(ends), self._slam.anchor), ends])
        self._leads = np.vstack([self._leads, found])

    def _best_lead(self) -> Place | None:
        points, pose = self._locate(self._leads), self._slam.pose
        is_new = KDTree(self._locate(self._visited)).query(points)[0] > COVERED_M
        wanted = is_new & (KDTree(self._locate(self._tried)).query(points)[0] > TRIED_M)
        wanted &= (distances(points, pose.point) > NEAR_M) | self._is_open(points)
        self._given_up = np.vstack([self._given_up, self._leads[is_new & ~wanted]])
        self._leads = self._leads[wanted]
        if not wanted.any():
            return None
        chart = self._slam.map
        starts = [chart.heir(each) for each in self._leads[:, 0].astype(int).tolist()]
        ahead, left = pose.inverse().carry(points[wanted]).T
        seconds = Routes(chart, self._slam.anchor).seconds[starts]
        cost = seconds + 3 * np.hypot(ahead, left) + TURN_COST_S * np.abs(np.arctan2(left, ahead))
        if math.isfinite(self._range_m):
            cost[from_start(self._navigator)[starts] > self._range_m] = math.inf
            if cost.min() == math.inf:
                return None
        experience, x, y = self._leads[cost.argmin()].tolist()
        return Place(int(experience), x, y)

    def _is_open(self, points: Floats) -> NDArray[np.bool_]:
        local = self._navigator.map_to_odometry().carry(points)
        return self._navigator.surroundings.clearance_at(local) > LEAD_CLEARANCE - 0.1

    def _locate(self, places: Floats) -> Floats:
        x, y, heading = self._slam.map.poses[places[:, 0].astype(int)].T
        points = x + 1j * y + np.exp(1j * heading) * (places[:, 1] + 1j * places[:, 2])
        return np.column_stack([points.real, points.imag])


def explore(navigator: Navigator, is_again: bool) -> Script[None]:
    explorer = Explorer(navigator)
    yield from explorer.sweep()
    if is_again:
        explorer.take_up_again()
        yield from explorer.sweep()


def explore_in_a_crowd(navigator: Navigator, is_again: bool) -> Script[None]:
    """The home ground until its map stops growing, as others hide parts, and then outwards."""
    chart, until, known = navigator.slam.map, navigator.now + CROWDED_S, 0
    while not is_again and (len(chart.live) > GROWTH * known or navigator.now < until):
        known = len(chart.live)
        yield from Explorer(navigator, HOME_GROUND_M).sweep()
    explorer = Explorer(navigator, HOME_GROUND_M)
    yield from explorer.sweep()
    while explorer.widen():
        yield from explorer.sweep()

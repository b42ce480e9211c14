"""What is left of a route to one goal, as the robot advances, cuts corners and is turned back."""

from collections import deque

import numpy as np

from lingodroids.geometry import Floats, Place, Point, distances
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.routes import Routes
from lingodroids.onboard.marks import Marks

HORIZON = 2.2  # how far along the route the robot steers for, in metres
BLOCK_DELAY_S, BLOCK_RADIUS = 40.0, 0.7
REMEMBERED_BLOCKS = 12
PACE = 3.0  # seconds a metre, where there is no link to go by


class Itinerary:
    def __init__(self, slam: RatSlam, goal: Place, marks: Marks) -> None:
        self._slam = slam
        self._marks = marks
        self._goal = goal
        self._blocks: deque[Point] = deque(maxlen=REMEMBERED_BLOCKS)
        self.plan()

    def plan(self) -> None:
        chart = self._slam.map
        delays = np.zeros(len(chart.poses))
        for block in self._blocks:
            delays += BLOCK_DELAY_S * (distances(chart.poses, block) < BLOCK_RADIUS)
        seconds = self._marks.link_seconds(chart) + delays[chart.links.ends].mean(axis=1)
        self._routes = Routes(chart, chart.heir(self._goal.experience), seconds)
        self.join_at(self._slam.anchor)

    def avoid(self, block: Point) -> None:
        self._blocks.append(block)
        self.plan()

    def shortcuts(self) -> list[int]:
        """Nearby experiences that would be quicker to head straight for, quickest first."""
        chart, here = self._slam.map, self._slam.pose.point
        gaps = distances(chart.poses[: len(self._routes.seconds)], here)
        seconds = self._routes.seconds + PACE * gaps
        quicker = np.flatnonzero((gaps < HORIZON) & (seconds < seconds[self._way[0]] - PACE))
        quickest_first: list[int] = quicker[np.argsort(seconds[quicker])].tolist()
        return quickest_first

    def join_at(self, experience: int) -> None:
        self._way = self._routes.way_from(experience)

    def points(self) -> Floats:
        chart = self._slam.map
        return np.vstack([chart.poses[self._way, :2], chart.locate(self._goal)])

    def ahead(self) -> tuple[Floats, float]:
        """The route's points up to the horizon, and the length of all that remains."""
        here, points = self._slam.pose.point, self.points()
        along = np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T).cumsum()
        gaps = distances(points[:-1][along[:-1] <= HORIZON], here)
        passed = int(gaps.argmin())
        self._way = self._way[passed:]
        along = along[passed:] - along[passed] + gaps[passed]
        return points[passed:][: np.searchsorted(along, HORIZON) + 1], float(along[-1])

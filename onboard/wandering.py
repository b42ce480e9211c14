"""Where to go when there is no goal, and the measures of the map that it is chosen by."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from lingodroids.geometry import Floats, Place, Point
from lingodroids.mapping.routes import Routes
from lingodroids.onboard.navigator import Navigator, Script

PATIENCE = 3  # setbacks, on the way to a place that does not matter


def from_start(navigator: Navigator) -> Floats:
    """The length of the way to each experience from where the robot began."""
    chart = navigator.slam.map
    lengths = np.linalg.norm(np.diff(chart.poses[chart.links.ends, :2], axis=1), axis=(1, 2))
    metres: Floats = Routes(chart, chart.heir(0), lengths + 1e-6).seconds
    return metres


def somewhere(navigator: Navigator, rng: np.random.Generator, appeal: Floats) -> Script[None]:
    """Drive to a live experience, drawn by its appeal."""
    chart = navigator.slam.map
    odds = appeal + 1e-6
    goal = Place(int(rng.choice(chart.live, p=odds / odds.sum())))
    yield from navigator.travel(goal, lambda setbacks: setbacks > PATIENCE)


def remoteness(navigator: Navigator, points: Sequence[Point] = ()) -> Floats:
    """How far each live experience is from the nearest of these points, or else from the robot."""
    slam = navigator.slam
    live = slam.map.poses[slam.map.live, :2]
    gaps: Floats = KDTree(points or [slam.pose.point]).query(live)[0]
    return gaps


def wander(navigator: Navigator, rng: np.random.Generator) -> Script[None]:
    while True:
        yield from somewhere(navigator, rng, remoteness(navigator) ** 2)
        yield

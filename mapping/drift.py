"""How far the robot could have drifted, relative to an experience that it seems to see."""

import itertools
from typing import NamedTuple

import numpy as np

from lingodroids.geometry import Floats, Ints, Pose
from lingodroids.kernels import kernel
from lingodroids.mapping.estimate import carry
from lingodroids.mapping.experience_map import ExperienceMap
from lingodroids.mapping.routes import Routes

LEVER_M = 5.0  # turns a heading's spread into a position's, to find the surest way
DOUBT = 1e3


class Drift(NamedTuple):
    covariance: Floats  # in the robot's frame
    doubtful: list[tuple[int, int]]  # the links on the way where it may have been carried
    links: int


def drift(chart: ExperienceMap, anchor: int, robot: Pose, experience: int) -> Drift:
    """Summed over the surest chain of links from the robot's anchor."""
    table = chart.links.table
    variances = table["covariance"].diagonal(axis1=1, axis2=2) @ (1, 1, LEVER_M**2)
    way = Routes(chart, experience, variances + DOUBT * table["doubtful"]).way_from(anchor)
    links = table[[chart.links.row(a, b) for a, b in itertools.pairwise(way)]]
    ends, covariances = links["ends"].copy(), links["covariance"].copy()
    total = _sum(chart.poses, ends, covariances, robot.x, robot.y)
    doubtful = [(a, b) for a, b in ends[links["doubtful"]].tolist()]
    return Drift(carry(total, 0.0, 0.0, -robot.heading), doubtful, len(links))


@kernel
def _sum(poses: Floats, ends: Ints, covariances: Floats, x: float, y: float) -> Floats:
    total = np.zeros((3, 3))
    for link in range(len(ends)):
        end = poses[ends[link, 1]]
        total += carry(covariances[link], end[0] - x, end[1] - y, end[2])
    return total

import itertools
import math

import numpy as np
import pytest

from lingodroids.geometry import Pose, rigid_fit, wrap
from lingodroids.mapping.ratslam import MappingSettings, RatSlam

# Round the shelves in the office's south-east corner: 14 m.
LAP = [(4.7, 4.7), (4.7, 0.8), (7.8, 0.8), (7.8, 4.7)]
PERIOD = 0.25


def poses_along(corners):
    """A pose for each frame of a robot that turns on the spot and drives 0.4 m/s."""
    poses = [Pose(*corners[0], -math.pi / 2)]
    for start, end in itertools.pairwise(corners):
        heading = math.atan2(end[1] - start[1], end[0] - start[0])
        turns = poses[-1].heading + np.linspace(0, wrap(heading - poses[-1].heading), 8)
        points = np.linspace(start, end, round(10 * math.dist(start, end)) + 1)
        poses += [Pose(*start, turn) for turn in turns.tolist()]
        poses += [Pose(x, y, heading) for x, y in points[1:].tolist()]
    return poses


def biased_odometry(poses):
    """2% long, and veering by a degree a metre."""
    odometry = [Pose()]
    for step in itertools.starmap(Pose.to, itertools.pairwise(poses)):
        veer = math.radians(step.length)
        odometry.append(odometry[-1].then(Pose(1.02 * step.x, step.y, step.heading + veer)))
    return odometry


def rms_error(estimates, truths):
    estimated, true = np.array(estimates)[:, :2], np.array(truths)[:, :2]
    return math.sqrt(np.mean((rigid_fit(estimated, true).carry(estimated) - true) ** 2) * 2)


def explore(shoot, truths):
    slam = RatSlam(MappingSettings())
    for frame, (truth, odometry) in enumerate(zip(truths, biased_odometry(truths), strict=True)):
        slam.update(frame * PERIOD, odometry, shoot(truth, frame * PERIOD))
    return slam


def test_three_laps_end_with_far_less_error_than_odometry(shoot):
    truths = poses_along([*LAP * 3, LAP[0]])
    slam, odometry = explore(shoot, truths), biased_odometry(truths)
    assert odometry[-1].length > 1
    assert slam.pose.length < 0.25
    times, track = zip(*slam.trajectory(), strict=True)
    error = rms_error(track, [truths[round(time / PERIOD)] for time in times])
    assert error < rms_error(odometry, truths) / 4


def test_known_ground_adds_few_experiences(shoot):
    once, thrice = (explore(shoot, poses_along([*LAP * laps, LAP[0]])) for laps in (1, 3))
    assert len(once.map.live) >= 14
    assert len(thrice.map.live) < 1.3 * len(once.map.live)


def test_without_frames_the_pose_is_the_odometry_since_the_start():
    slam = RatSlam(MappingSettings())
    slam.update(0.0, Pose(5, 5, math.pi / 2), None)
    slam.update(9.0, Pose(4, 8, math.pi / 2), None)
    assert slam.pose == pytest.approx((3, 1, 0))
    assert slam.map.locate(slam.here) == pytest.approx((3, 1))

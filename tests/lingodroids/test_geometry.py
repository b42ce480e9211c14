import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.geometry import Pose, arc, distances, rigid_fit, wrap

metres = st.floats(-100, 100)
angles = st.floats(-20, 20)
poses = st.builds(Pose, metres, metres, angles)


def matrix(pose):
    cos, sin = math.cos(pose.heading), math.sin(pose.heading)
    return np.array([[cos, -sin, pose.x], [sin, cos, pose.y], [0, 0, 1]])


def close(expected):
    return pytest.approx(expected, abs=1e-8)


@given(angles)
def test_wrapping_keeps_the_direction_within_half_a_turn_of_zero(angle):
    assert abs(wrap(angle)) <= math.pi
    assert np.exp(1j * wrap(angle)) == close(np.exp(1j * angle))


def test_a_step_to_the_left_of_a_robot_facing_north_goes_west():
    assert Pose(1, 2, math.pi / 2).then(Pose(3, 1, math.pi)) == close((0, 5, -math.pi / 2))


@given(poses, poses)
def test_poses_compose_and_invert_as_homogeneous_matrices_do(a, b):
    assert matrix(a.then(b)) == close(matrix(a) @ matrix(b))
    assert matrix(a.to(b)) == close(np.linalg.inv(matrix(a)) @ matrix(b))
    assert matrix(a.inverse()) == close(np.linalg.inv(matrix(a)))


@given(poses, metres, metres)
def test_a_pose_carries_points_out_of_its_frame(pose, x, y):
    assert pose.carry(np.array([[x, y]]))[0] == close((matrix(pose) @ (x, y, 1))[:2])


def test_short_arcs_add_up_to_a_quarter_circle():
    pose = Pose()
    for _ in range(50):
        pose = pose.then(arc(math.pi / 50, math.pi / 100))
    assert pose == pytest.approx((2, 2, math.pi / 2), abs=1e-3)


def test_distances_are_measured_from_the_given_point():
    assert distances(np.array([[4.0, 6.0], [1.0, 2.0]]), (1, 2)).tolist() == [5, 0]


@given(poses)
def test_a_rigid_fit_recovers_the_pose_that_moved_the_points(pose):
    source = np.array([[0, 0, 1], [3, 1, 1], [-2, 5, 1]], float)
    target = source @ matrix(pose).T
    assert matrix(rigid_fit(source[:, :2], target[:, :2])) == close(matrix(pose))


def test_a_rigid_fit_does_not_stretch():
    source, target = np.array([[-1.0, 0], [1, 0]]), np.array([[5.0, -3], [5, 3]])
    assert rigid_fit(source, target) == close((5, 0, math.pi / 2))

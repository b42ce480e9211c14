import math

import numpy as np
import pytest

from lingodroids.geometry import wrap
from lingodroids.mapping.relaxation import relax


def along_a_line(ends, lengths, spreads):
    steps = np.outer(lengths, (1.0, 0, 0))
    poses = np.outer(range(np.max(ends) + 1), (1.0, 0, 0))
    return relax(poses, np.array(ends), steps, np.outer(spreads, np.ones(3)))[:, 0]


def test_a_bent_square_is_straightened_about_its_first_pose():
    square = np.array([(5, 5, 0), (7, 5, math.pi / 2), (7, 7, math.pi), (5, 7, -math.pi / 2)])
    bent = square + np.outer(range(4), (0.2, -0.1, 0.15))
    given = bent.copy()
    ends, steps = np.array([(0, 1), (1, 2), (2, 3), (3, 0)]), np.tile((2, 0, math.pi / 2), (4, 1))
    relaxed = relax(given, ends, steps, np.full((4, 3), 0.1))
    assert wrap(relaxed - square) == pytest.approx(0, abs=0.005)
    assert np.array_equal(given, bent)


def test_equal_links_share_a_loops_error_equally():
    x = along_a_line([(0, 1), (1, 2), (0, 2)], [1, 1, 2.3], [0.1, 0.1, 0.1])
    assert x == pytest.approx([0, 1.1, 2.2], abs=1e-3)


def test_a_link_counts_by_the_inverse_of_its_variance():
    x = along_a_line([(0, 1), (0, 1)], [1, 1.5], [0.1, 0.2])
    assert x[1] == pytest.approx((4 * 1 + 1.5) / 5, abs=1e-3)


def test_a_wild_link_pulls_far_less_than_least_squares_would_let_it():
    x = along_a_line([(0, 1)] * 4, [1, 1, 1, 9], [0.1] * 4)
    assert 1 < x[1] < 1.2  # the mean is 3


def test_a_pose_with_no_links_stays_put():
    assert along_a_line([(0, 2)], [3], [0.1]) == pytest.approx([0, 1, 3], abs=1e-3)

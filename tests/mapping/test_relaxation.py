import math

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import least_squares

from lingodroids.geometry import Pose, wrap
from lingodroids.mapping.links import ROW
from lingodroids.mapping.relaxation import relax


def solve(poses, ends, steps, covariances, leaders=None, **options):
    links = np.zeros(len(ends), ROW)
    links["ends"], links["step"], links["covariance"] = ends, steps, covariances
    leaders = np.arange(len(poses)) if leaders is None else np.array(leaders)
    return relax(poses, links, leaders, 50, 1e-6, **options)


def along_a_line(ends, lengths, spreads, leaders=None):
    poses = np.outer(range(np.max(ends) + 1), (1.0, 0, 0))
    covariances = np.multiply.outer(np.square(spreads), np.eye(3))
    return solve(poses, ends, np.outer(lengths, (1.0, 0, 0)), covariances, leaders)[:, 0]


def test_a_bent_square_is_straightened_about_its_first_pose():
    square = np.array([(5, 5, 0), (7, 5, math.pi / 2), (7, 7, math.pi), (5, 7, -math.pi / 2)])
    bent = square + np.outer(range(4), (0.2, -0.1, 0.15))
    given, ends = bent.copy(), [(0, 1), (1, 2), (2, 3), (3, 0)]
    relaxed = solve(given, ends, (2, 0, math.pi / 2), 0.01 * np.eye(3))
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


def test_a_pose_moves_with_its_leader():
    x = along_a_line([(0, 1), (1, 2)], [1.2, 5], [0.1, 0.1], leaders=[0, 1, 1])
    assert x == pytest.approx([0, 1.2, 2.2], abs=1e-3)


@pytest.mark.parametrize("name", ["intel", "manhattan"])
def test_scipy_cannot_improve_the_solution_of_a_public_pose_graph(shared, name):
    lines = (shared / f"mapping/pose_graphs/{name}.g2o").read_text().splitlines()
    edges = np.array([line.split()[1:] for line in lines if line.startswith("EDGE")], float)
    ends, steps = edges[:, :2].astype(int), edges[:, 2:5]
    information = edges[:, 5:][:, [[0, 1, 2], [1, 3, 4], [2, 4, 5]]]
    guess = [Pose()]
    for step in steps[ends[:, 1] == ends[:, 0] + 1]:
        guess.append(guess[-1].then(Pose(*step)))
    roots = np.linalg.cholesky(information)

    def residuals(poses):
        start, end = poses.reshape(-1, 3)[ends.T]
        way = ((end - start) @ (1, 1j, 0) * np.exp(-1j * start[:, 2])) - steps @ (1, 1j, 0)
        way *= np.exp(-1j * steps[:, 2])
        errors = np.column_stack([way.real, way.imag, wrap((end - start - steps)[:, 2])])
        return np.einsum("la,lab->lb", errors, roots).ravel()

    solved = solve(np.array(guess), ends, steps, np.linalg.inv(information), outlier=np.inf).ravel()
    touched = sparse.coo_array((np.ones(ends.size), (np.arange(ends.size) // 2, ends.ravel())))
    pattern = sparse.kron(touched, np.ones((3, 3)))
    polished = least_squares(residuals, solved, jac_sparsity=pattern, max_nfev=3)
    cost = (residuals(solved) ** 2).sum() / 2
    assert polished.cost == pytest.approx(cost, rel=1e-4)
    assert cost < len(edges)  # a wrong minimum would be far above the noise

"""Correcting the experience map: the poses that best agree with its links."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from lingodroids.geometry import Floats, Ints, wrap
from lingodroids.kernels import kernel
from lingodroids.mapping.estimate import carry, invert

OUTLIER = 3.0  # standard deviations, past which a link's pull stops growing


def relax(
    poses: Floats,
    links: np.ndarray,
    leaders: Ints,
    iterations: int,
    tolerance: float,
    outlier: float = OUTLIER,
) -> Floats:
    """Sparse Gauss-Newton with a Huber loss. The lowest pose that has a link stays where it is.

    Each pose moves as one rigid body with its leader, so few leaders make a quick, rough solve.
    """
    poses = poses.copy()
    heads, bodies = np.unique(leaders, return_inverse=True)
    fixed, ends = bodies[links["ends"].min()], bodies[links["ends"]]
    between = np.flatnonzero(ends[:, 0] != ends[:, 1])
    keys, pairs = np.unique(ends[between] @ (len(heads), 1), return_inverse=True)
    unknowns = (3 * np.column_stack(divmod(keys, len(heads)))[..., None] + range(3)).reshape(-1, 6)
    rows, columns = np.repeat(unknowns, 6, axis=1).ravel(), np.tile(unknowns, 6).ravel()
    stiffness = np.full((len(heads), 3), 1e-6)
    stiffness[fixed] = 1e9
    springs = sparse.diags_array(stiffness.ravel(), format="csc")
    joined, steps, covariances = (links[key][between] for key in ("ends", "step", "covariance"))
    for _ in range(iterations):
        blocks, pulls = _linearise(
            poses, leaders, joined, steps, covariances, pairs, len(keys), outlier
        )
        normal = sparse.csc_array((blocks.ravel(), (rows, columns)), springs.shape) + springs
        factors = splu(normal, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
        change = factors.solve(np.bincount(unknowns.ravel(), pulls.ravel(), stiffness.size))
        _move(poses, poses[leaders], change.reshape(-1, 3)[bodies])
        if np.abs(change).max() < tolerance:
            break
    poses[:, 2] = wrap(poses[:, 2])
    return poses


@kernel
def _linearise(
    poses: Floats,
    leaders: Ints,
    ends: Ints,
    steps: Floats,
    covariances: Floats,
    pairs: Ints,
    pair_count: int,
    outlier: float,
) -> tuple[Floats, Floats]:
    """For each pair of linked bodies, its 6 by 6 block of the normal equations, and its pull."""
    blocks, pulls = np.zeros((pair_count, 6, 6)), np.zeros((pair_count, 6))
    slopes, error = np.zeros((3, 6)), np.empty(3)
    for axis in range(3):
        slopes[axis, axis], slopes[axis, axis + 3] = -1, 1
    for link in range(len(ends)):
        start, end = ends[link, 0], ends[link, 1]
        cos, sin = math.cos(poses[start, 2]), math.sin(poses[start, 2])
        heading = poses[start, 2] + steps[link, 2]
        error[0] = poses[end, 0] - poses[start, 0] - cos * steps[link, 0] + sin * steps[link, 1]
        error[1] = poses[end, 1] - poses[start, 1] - sin * steps[link, 0] - cos * steps[link, 1]
        error[2] = (poses[end, 2] - heading + math.pi) % math.tau - math.pi
        for column, leader, sign in ((2, leaders[start], -1), (5, leaders[end], 1)):
            slopes[0, column] = sign * (poses[leader, 1] - poses[end, 1])
            slopes[1, column] = sign * (poses[end, 0] - poses[leader, 0])
        information = invert(carry(covariances[link], 0.0, 0.0, heading))
        squared = 0.0
        for a in range(3):
            for b in range(3):
                squared += error[a] * information[a, b] * error[b]
        weight = 1 / max(math.sqrt(abs(squared)) / outlier, 1.0)
        for i in range(6):
            for b in range(3):
                weighted = 0.0
                for a in range(3):
                    weighted += weight * slopes[a, i] * information[a, b]
                pulls[pairs[link], i] -= weighted * error[b]
                for j in range(6):
                    blocks[pairs[link], i, j] += weighted * slopes[b, j]
    return blocks, pulls


@kernel
def _move(poses: Floats, pivots: Floats, changes: Floats) -> None:
    for i in range(len(poses)):
        cos, sin = math.cos(changes[i, 2]), math.sin(changes[i, 2])
        x, y = poses[i, 0] - pivots[i, 0], poses[i, 1] - pivots[i, 1]
        poses[i, 0] = pivots[i, 0] + changes[i, 0] + cos * x - sin * y
        poses[i, 1] = pivots[i, 1] + changes[i, 1] + sin * x + cos * y
        poses[i, 2] += changes[i, 2]

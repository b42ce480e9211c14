"""Correcting the experience map: the poses that best agree with its links."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from lingodroids.geometry import Floats, Ints, wrap

MAX_ITERATIONS = 10
OUTLIER = 3.0  # standard deviations, past which a link's pull stops growing


def relax(poses: Floats, ends: Ints, steps: Floats, spreads: Floats) -> Floats:
    """Sparse Gauss-Newton with a Huber loss. The first link's start stays where it is.

    Each link has two `ends`, a measured step between them, and that step's standard deviations.
    """
    poses = poses.copy()
    start, end = ends.T
    rows = np.broadcast_to(np.arange(steps.size).reshape(-1, 3, 1), (len(ends), 3, 6))
    columns = np.broadcast_to((3 * ends[:, :, None] + np.arange(3)).reshape(-1, 1, 6), rows.shape)
    stiffness = np.full(poses.shape, 1e-6)
    stiffness[start[0]] = 1e6
    for _ in range(MAX_ITERATIONS):
        cos, sin = np.cos(poses[start, 2]), np.sin(poses[start, 2])
        dx, dy, turn = (poses[end] - poses[start]).T
        ahead, left = cos * dx + sin * dy, cos * dy - sin * dx
        errors = np.column_stack([ahead, left, turn]) - steps
        errors[:, 2] = wrap(errors[:, 2])
        surprise = np.linalg.norm(errors / spreads, axis=1, keepdims=True)
        weights = np.sqrt(OUTLIER / np.maximum(surprise, OUTLIER)) / spreads
        zero, one = np.zeros_like(cos), np.ones_like(cos)
        slopes = np.array(
            [
                [-cos, -sin, left, cos, sin, zero],
                [sin, -cos, -ahead, -sin, cos, zero],
                [zero, zero, -one, zero, zero, one],
            ]
        ).transpose(2, 0, 1)
        jacobian = sparse.csr_array(
            ((slopes * weights[:, :, None]).ravel(), (rows.ravel(), columns.ravel())),
            shape=(steps.size, poses.size),
        )
        normal = jacobian.T @ jacobian + sparse.diags_array(stiffness.ravel())
        change = spsolve(normal, jacobian.T @ (errors * weights).ravel(), "MMD_AT_PLUS_A")
        poses -= change.reshape(-1, 3)
        if np.abs(change).max() < 0.03:
            break
    return poses

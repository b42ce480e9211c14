"""A step between two poses, and how uncertain it is."""

import math
from typing import NamedTuple

import numpy as np

from lingodroids.geometry import Floats, Pose
from lingodroids.kernels import kernel


class Estimate(NamedTuple):
    pose: Pose
    covariance: Floats  # of x, y and heading, in the frame where the step ends

    @classmethod
    def within(cls, pose: Pose, metres: float, radians: float) -> Estimate:
        """From standard deviations."""
        return cls(
            pose, np.array([[metres**2, 0, 0], [0, metres**2, 0], [0, 0, radians**2]], float)
        )

    def then(self, step: Estimate) -> Estimate:
        carried = carry(self.covariance, *step.pose.inverse())
        return Estimate(self.pose.then(step.pose), carried + step.covariance)

    def inverse(self) -> Estimate:
        return Estimate(self.pose.inverse(), carry(self.covariance, *self.pose))

    def fuse(self, other: Estimate) -> Estimate:
        """The best estimate from two independent ones of the same step."""
        gain = self.covariance @ invert(self.covariance + other.covariance)
        correction = Pose(*(gain @ self.pose.to(other.pose)).tolist())
        return Estimate(self.pose.then(correction), gain @ other.covariance)

    def surprise(self, pose: Pose) -> float:
        """How many standard deviations away a pose is."""
        error = np.array(self.pose.to(pose))
        return math.sqrt(max(invert(self.covariance).dot(error).dot(error), 0))


EXACTLY_HERE = Estimate.within(Pose(), 0, 0)


@kernel
def carry(covariance: Floats, x: float, y: float, heading: float) -> Floats:
    """A covariance given in the frame at this pose, as seen from the origin."""
    cos, sin = math.cos(heading), math.sin(heading)
    adjoint = ((cos, -sin, 1.0 * y), (sin, cos, -1.0 * x), (0.0, 0.0, 1.0))
    carried = np.zeros((3, 3))
    for i in range(3):
        for j in range(3):
            for a in range(3):
                for b in range(3):
                    carried[i, j] += adjoint[i][a] * covariance[a, b] * adjoint[j][b]
    return carried


@kernel
def invert(matrix: Floats) -> Floats:
    """By cofactors, which for 3 by 3 is ten times quicker than LAPACK."""
    inverse, determinant = np.empty((3, 3)), 0.0
    for i in range(3):
        for j in range(3):
            a, b, c, d = (i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3
            inverse[j, i] = matrix[a, c] * matrix[b, d] - matrix[a, d] * matrix[b, c]
        determinant += matrix[i, 0] * inverse[0, i]
    for i in range(3):
        for j in range(3):
            inverse[i, j] /= determinant
    return inverse

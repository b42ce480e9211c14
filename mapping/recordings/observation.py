"""What every reader gives, and how it tells of its work."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lingodroids.geometry import Floats, Pose

Grey = NDArray[np.uint8]

# Beyond any place on Earth, in any frame: a larger coordinate is damage.
MAX_COORDINATE = 1e8


class Observation(NamedTuple):
    """One frame of a recording: the arguments of `RatSlam.update`, in order."""

    time: float
    odometry: Pose | None = None
    image: Grey | None = None
    scan: Floats | None = None  # valid returns, as points in the robot's frame

    @property
    def is_blank(self) -> bool:
        plain = self.image is None or self.image.min() == self.image.max()
        return bool(plain and (self.scan is None or not len(self.scan)))


class Reporter:
    """Hears how the reading goes. This one shows nothing."""

    def advance(self, fraction: float) -> None:
        """So much of the input has been read."""

    def note(self, text: str) -> None:
        """A choice that the reader made, which the user may want to overrule."""


def returns(ranges: Floats, start: float, step: float, nearest: float, farthest: float) -> Floats:
    """The beams that ended between the limits, as points in the laser's frame."""
    [beams] = np.nonzero((ranges > nearest) & (ranges < farthest))
    angles = start + step * beams
    points: Floats = np.column_stack([np.cos(angles), np.sin(angles)]) * ranges[beams, None]
    return points

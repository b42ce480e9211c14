"""What RatSLAM needs of any sensor."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from lingodroids.geometry import Floats, Ints, Pose
from lingodroids.mapping.estimate import Estimate

Reading = NDArray[Any]
View = tuple[NDArray[Any], ...]  # only its own sense knows what the arrays mean
Trail = Sequence[tuple[View, Pose]]  # earlier views, newest first, posed in the present one's frame


class Fit(NamedTuple):
    offset: Estimate  # of the sensor, in the frame of the remembered view
    likeness: float  # at most 1


class Sense(Protocol):
    name: str
    reach: float  # how far from a remembered view it can still be compared with it
    all_round: bool  # whether it knows a place at any heading
    calibrates: bool  # whether it follows motion well enough to correct the wheels
    template_shape: tuple[int, int]  # rows and columns
    shifts: Ints  # the turns at which to search for its templates, in columns
    column: float  # the angle of one

    def perceive(self, reading: Reading) -> View: ...

    def enrich(self, view: View, trail: Trail) -> View:
        """The view as it is remembered, with what the views just before it add."""

    def template(self, view: View) -> Floats: ...

    def follow(self, previous: View, view: View, guess: Estimate) -> Estimate | None:
        """The motion since the previous view, fused with a guess. None if they share nothing."""

    def compare(self, memory: View, view: View, guess: Estimate) -> Fit | None:
        """The geometric check that a view shows a remembered place."""

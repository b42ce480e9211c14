"""Which of a player's dots its partner can see."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import factorial

from lingodroids.dialogue.onecommon.task import DOTS, SHARED

_STEPS = np.linspace(-2, 2, 61)
OFFSETS = (_STEPS[:, None] + 1j * _STEPS).ravel()  # where the partner may stand, in view radii
YES_IF_SHARED, YES_IF_NOT = 0.8, 0.25  # that the partner owns to dots that are put to it


class Belief:
    """Over where the partner stands, since that decides all seven dots together."""

    def __init__(self, view: NDArray[np.float32]) -> None:
        seen = np.abs(view[:, :2] @ [1, 1j] - OFFSETS[:, None]) < 1
        counts = seen.sum(1)
        # The rest of the partner's seven must have fallen in the part that only it can see.
        half = np.minimum(np.abs(OFFSETS) / 2, 1)
        expected = DOTS * (1 - 2 / np.pi * (np.arccos(half) - half * np.sqrt(1 - half**2)))
        weights = expected ** (DOTS - counts) * np.exp(-expected) / factorial(DOTS - counts)
        weights *= np.where(np.isin(counts, SHARED), 1, 1e-6)
        codes, first, which = np.unique(
            seen @ 2 ** np.arange(DOTS), return_index=True, return_inverse=True
        )
        self._sets = seen[first]
        self._chances = np.bincount(which, weights, len(codes)) / weights.sum()

    @property
    def shared(self) -> NDArray[np.float64]:
        return np.asarray(self._chances @ self._sets)

    def all_shared(self, dots: Sequence[int]) -> float:
        return float(self._chances @ self._sets[:, dots].all(1))

    def learn(self, dots: Sequence[int], agreed: bool) -> None:
        yes = np.where(self._sets[:, dots].all(1), YES_IF_SHARED, YES_IF_NOT)
        self._chances *= yes if agreed else 1 - yes
        self._chances /= self._chances.sum()

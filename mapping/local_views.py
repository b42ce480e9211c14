"""Local view cells: one for each experience, active when the camera sees its view again."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy.fft

from lingodroids.geometry import Floats, Pose
from lingodroids.mapping.panorama import PIXEL, ROWS, align

HARMONICS = 16
SHORTLIST = 8
ALIGNED = 3
MIN_CORRELATION = 0.3  # below this, alignment does not find the way


class Match(NamedTuple):
    cell: int
    offset: Pose  # of the camera, in the frame of the remembered view
    likeness: float


class LocalViews:
    def __init__(self, min_likeness: float) -> None:
        self.templates: dict[int, Floats] = {}
        self.nearness: dict[int, Floats] = {}
        self._min_likeness = min_likeness
        self._signatures = np.zeros((256, ROWS * HARMONICS), np.float32)

    def learn(self, cell: int, view: Floats, nearness: Floats) -> None:
        while cell >= len(self._signatures):
            self._signatures = np.vstack([self._signatures, np.zeros_like(self._signatures)])
        self.templates[cell], self.nearness[cell] = view, nearness
        self._signatures[cell] = _signature(scipy.fft.rfft(view))

    def forget(self, cell: int) -> None:
        del self.templates[cell], self.nearness[cell]
        self._signatures[cell] = 0

    def recall(self, view: Floats, expected: Iterable[int]) -> list[Match]:
        """The cells that recognise a view at any heading. The expected ones are always asked."""
        spectrum = scipy.fft.rfft(view)
        similar = np.argpartition(self._signatures @ -_signature(spectrum), SHORTLIST)[:SHORTLIST]
        cells = sorted({*similar.tolist(), *expected} & self.templates.keys())
        if not cells:
            return []
        spectra = scipy.fft.rfft(np.array([self.templates[cell] for cell in cells]))
        by_turn = scipy.fft.irfft((spectra * spectrum.conj()).sum(axis=1))
        peaks, turns = by_turn.max(axis=1), (by_turn.argmax(axis=1) * PIXEL).tolist()
        matches = []
        for best in np.argsort(-peaks)[:ALIGNED].tolist():
            if peaks[best] >= max(MIN_CORRELATION, 0.75 * peaks.max()):
                cell = cells[best]
                found = align(self.templates[cell], self.nearness[cell], view, turns[best])
                matches.append(Match(cell, *found))
        return [match for match in matches if match.likeness >= self._min_likeness]


def _signature(spectrum: Floats) -> Floats:
    """Each row's Fourier magnitudes, which do not change as the robot turns."""
    magnitudes = np.abs(spectrum[:, 1 : HARMONICS + 1]).ravel()
    signature: Floats = magnitudes / max(float(np.linalg.norm(magnitudes)), 1e-6)
    return signature

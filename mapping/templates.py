"""The search of every remembered view, at every turn.

A turn shifts a template's columns, so one product of spectra gives the correlation at all turns.
"""

import math

import numpy as np

from lingodroids.geometry import Floats, Ints
from lingodroids.kernels import kernel

LANES = 64  # templates lie side by side in blocks, for the CPU's vector unit
FULL_SCALE = 32767


class Templates:
    """Templates have a norm of at most 1, and their columns run counter-clockwise."""

    def __init__(self, shape: tuple[int, int], shifts: Ints) -> None:
        rows, self._columns = shape
        harmonics = np.arange(self._columns // 2 + 1)
        self.cells: list[int] = []
        self._slots: dict[int, int] = {}
        self._blocks = np.zeros((1, len(harmonics), rows, 2, LANES), np.int16)
        self._shifts = shifts
        # For so few columns, a product with this is quicker than a call of the FFT.
        basis = np.fft.rfft(np.eye(self._columns), norm="ortho")
        self._basis = basis.astype(np.complex64).view(np.float32)
        twins = np.where(2 * harmonics % self._columns, 2, 1)  # each stands for its mirror too
        waves = twins * np.exp(1j * math.tau * np.outer(shifts, harmonics) / self._columns)
        self._waves = (waves / FULL_SCALE).astype(np.complex64)

    def add(self, cell: int, template: Floats) -> None:
        block, lane = divmod(len(self.cells), LANES)
        if block == len(self._blocks):
            self._blocks = np.concatenate([self._blocks, np.zeros_like(self._blocks)])
        spectrum = self._spectrum(template).T * FULL_SCALE
        self._blocks[block, ..., lane] = np.rint(np.dstack([spectrum.real, spectrum.imag]))
        self._slots[cell] = len(self.cells)
        self.cells.append(cell)

    def remove(self, cell: int) -> None:
        slot, last = self._slots[cell], len(self.cells) - 1
        moved = self._blocks[last // LANES, ..., last % LANES]
        self._blocks[slot // LANES, ..., slot % LANES] = moved
        self._slots[self.cells[last]], self.cells[slot] = slot, self.cells[last]
        del self._slots[cell], self.cells[last]

    def search(self, template: Floats, count: int) -> list[tuple[int, float, int]]:
        """The best cells, best first: each with its correlation, and the turn in columns."""
        blocks = self._blocks[: math.ceil(len(self.cells) / LANES)]
        scores, turns = _correlate(blocks, self._spectrum(template), self._waves)
        scores = scores[: len(self.cells)]
        best = (
            np.argpartition(-scores, count)[:count] if len(scores) > count else range(len(scores))
        )
        found = [(self.cells[i], scores.item(i), self._shifts.item(turns.item(i))) for i in best]
        return sorted(found, key=lambda each: (-each[1], each[0]))

    def _spectrum(self, template: Floats) -> Floats:
        """By row, then harmonic."""
        spectrum: Floats = np.asarray(template, np.float32).dot(self._basis).view(np.complex64)
        return spectrum


@kernel
def _correlate(blocks: Ints, spectrum: Floats, waves: Floats) -> tuple[Floats, Ints]:
    rows, harmonics = spectrum.shape
    scores = np.full(len(blocks) * LANES, -np.inf, np.float32)
    turns = np.zeros(len(blocks) * LANES, np.int32)
    real, imag = np.empty((harmonics, LANES), np.float32), np.empty((harmonics, LANES), np.float32)
    total = np.empty(LANES, np.float32)
    for block in range(len(blocks)):
        real[:], imag[:] = 0, 0
        for k in range(harmonics):
            for row in range(rows):
                c, d = spectrum[row, k].real, spectrum[row, k].imag
                for lane in range(LANES):
                    a = np.float32(blocks[block, k, row, 0, lane])
                    b = np.float32(blocks[block, k, row, 1, lane])
                    real[k, lane] += a * c + b * d
                    imag[k, lane] += b * c - a * d
        for turn in range(len(waves)):
            total[:] = 0
            for k in range(harmonics):
                c, d = waves[turn, k].real, waves[turn, k].imag
                for lane in range(LANES):
                    total[lane] += real[k, lane] * c - imag[k, lane] * d
            for lane in range(LANES):
                if total[lane] > scores[block * LANES + lane]:
                    scores[block * LANES + lane], turns[block * LANES + lane] = total[lane], turn
    return scores, turns

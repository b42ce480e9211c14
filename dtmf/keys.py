"""Which key each frame of a spectrogram sounds most like, and how clearly.

No single test separates keys from talk: a room twists a key, noise blurs its pitch, and a voice
may be louder. So each sign of a key is a ratio, and its clarity is their product, in decibels.
The constants here and in `presses` were fitted together, on synthetic keys in rooms, noise and
talk, and against hours of speech and music. Every ratio is of powers.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from lingodroids.dtmf.spectrogram import (
    BINS,
    SILENCE,
    SPAN,
    Recent,
    Spectrogram,
    phasor_at,
    power_at,
    registers,
)
from lingodroids.dtmf.tones import TONES_HZ
from lingodroids.geometry import Floats
from lingodroids.kernels import inlined

NO_KEY = -1
ROWS, COLUMNS = 0, 4  # where each group starts among the eight tones

MAX_DETUNING = 0.03  # a receiver must accept 1.5% and refuse 3.5% (ITU-T Q.24)
MAX_TWIST = 500.0  # one tone over the other: 20 dB, and a margin for noise
MAX_BULGE = 2.0  # a frame over the next or the last: more means a blip, far under 40 ms

# A sign counts for no more than its ceiling.
MIN_PROMINENCE = 4.0  # a tone over the bins to either side
FULL_PROMINENCE = 8.0
FULL_RISE = 8.0  # a tone over itself 50 ms earlier
FULL_PURITY = 600.0  # the weaker tone over the mean of the other bins
LEAST_LEAD = 0.6  # the weaker tone over the strongest other bin
FULL_LEAD = 70.0
# Each of these errors halves the product.
DETUNING_HZ = 12.0  # a tone from its standard pitch
MISTUNING_HZ = 4.0  # the tones from their standard interval, which a fast clock preserves
GLIDE_HZ = 8.0  # a tone from one frame to the next
CHANCE_DB = 14.0  # the product that speech hardly ever passes


class Tuning(NamedTuple):
    """Where the eight tones lie in a spectrogram."""

    bin_hz: float
    bins: tuple[float, ...]
    unturn: tuple[complex, ...]  # undoes the phase that the tone gains in one hop


class _Tone(NamedTuple):
    number: int
    bin: int
    power: float
    error_hz: float
    merit: float


def tune(spectrogram: Spectrogram) -> Tuning:
    bins = np.array(TONES_HZ) / spectrogram.bin_hz
    unturn = np.exp(-2j * np.pi / SPAN * bins).tolist()
    return Tuning(spectrogram.bin_hz, tuple((bins - spectrogram.first_bin).tolist()), tuple(unturn))


@inlined
def sight_key(recent: Recent, n: int, tuning: Tuning) -> tuple[int, float]:
    """The key in the nth frame and the two before it, and its clarity. With no key that is 0."""
    steady = numba.carray(registers(), BINS)
    for k in range(BINS):
        steady[k] = power_at(recent, n - 2, k) + power_at(recent, n - 1, k) + power_at(recent, n, k)
    column = _best_tone(COLUMNS, recent, steady, n, tuning)
    if not column.merit:
        return NO_KEY, 0.0
    row = _best_tone(ROWS, recent, steady, n, tuning)
    if not (row.merit and _is_a_pair(row, column, recent, n)):
        return NO_KEY, 0.0
    product = _harmony(row, column) * _dominance(row, column, steady)
    if not product > 10 ** (CHANCE_DB / 10):
        return NO_KEY, 0.0
    return 4 * row.number + column.number - COLUMNS, 10 * math.log10(product) - CHANCE_DB


@inlined
def tones_of(key: int) -> tuple[int, int]:
    return ROWS + key // 4, COLUMNS + key % 4


@inlined
def levels_of(key: int, recent: Recent, n: int, tuning: Tuning) -> tuple[float, float]:
    """The power round a key's two tones, in the middle frame of the three that end with the nth."""
    low, high = tones_of(key)
    row, column = tuning.bins[low], tuning.bins[high]
    row_level = column_level = 0.0
    for k in range(-1, 2):
        row_level += power_at(recent, n - 1, int(row + 0.5) + k)
        column_level += power_at(recent, n - 1, int(column + 0.5) + k)
    return row_level, column_level


@inlined
def _best_tone(group: int, recent: Recent, steady: Floats, n: int, tuning: Tuning) -> _Tone:
    """The group's most convincing tone. It has no merit if there is none."""
    best, best_rank = _Tone(0, 0, 0.0, 0.0, 0.0), 0.0
    for number in range(group, group + 4):
        k = int(tuning.bins[number]) % BINS
        k += steady[k + 1] > steady[k]
        level = np.float64(steady[k])
        background = _mean_round(steady, k - 4) * _mean_round(steady, k + 4)
        if not level**2 > MIN_PROMINENCE**2 * background:
            continue
        middle = phasor_at(recent, n - 1, k)
        turn = middle * phasor_at(recent, n - 2, k).conjugate()
        next_turn = phasor_at(recent, n, k) * middle.conjugate()
        error_hz = _bins_off((turn + next_turn) * tuning.unturn[number]) * tuning.bin_hz
        if not abs(error_hz) < MAX_DETUNING * TONES_HZ[number]:
            continue
        glide_hz = _bins_off(next_turn * turn.conjugate()) * tuning.bin_hz
        prominence = min(level / math.sqrt(background), FULL_PROMINENCE)
        rise = level / (1.5 * (power_at(recent, n - 7, k) + power_at(recent, n - 6, k)))
        merit = math.sqrt(prominence * min(max(rise, 1.0), FULL_RISE))
        merit /= (1 + abs(glide_hz) / GLIDE_HZ) * (1 + abs(error_hz) / DETUNING_HZ)
        rank = merit**2 * level
        if rank > best_rank:
            best, best_rank = _Tone(number, k, level, error_hz, merit), rank
    return best


@inlined
def _mean_round(steady: Floats, k: int) -> float:
    total = steady[np.uintp(k - 1)] + steady[np.uintp(k)] + steady[np.uintp(k + 1)]
    return float(np.float64(total) * (1 / 3))


@inlined
def _bins_off(turn: complex) -> float:
    """The pitch that gains this phase in one hop. For small angles, 2 tan(θ/2) is a cheap θ."""
    length = math.sqrt(turn.real**2 + turn.imag**2)
    return 2 * turn.imag / (length + turn.real) * (SPAN / math.tau)


@inlined
def _is_a_pair(row: _Tone, column: _Tone, recent: Recent, n: int) -> bool:
    """Whether the tones are of comparable power, and last through all three frames."""

    def level(frame: int) -> float:
        low, high = power_at(recent, frame, row.bin), power_at(recent, frame, column.bin)
        return low * column.power + high * row.power

    balanced = max(row.power, column.power) < MAX_TWIST * min(row.power, column.power)
    return balanced and level(n - 1) < MAX_BULGE * min(level(n - 2), level(n))


@inlined
def _harmony(row: _Tone, column: _Tone) -> float:
    """The tones' merits, less any error in their interval, as a voice's harmonics have."""
    expected_hz = column.error_hz * TONES_HZ[row.number] / TONES_HZ[column.number]
    return row.merit * column.merit / (1 + abs(row.error_hz - expected_hz) / MISTUNING_HZ)


@inlined
def _dominance(row: _Tone, column: _Tone, steady: Floats) -> float:
    """How far the weaker tone stands over the rest of the band. Blanks both tones in `steady`."""
    for k in range(-2, 3):
        steady[row.bin + k] = steady[column.bin + k] = 0
    rest = rival = SILENCE
    for k in range(2, BINS - 2, 4):  # by fours, so that the additions overlap
        a, b, c, d = steady[k], steady[k + 1], steady[k + 2], steady[k + 3]
        rest += (a + b) + (c + d)
        rival = max(rival, max(max(a, b), max(c, d)))
    weaker = min(row.power, column.power)
    purity = min(weaker / float(rest) * BINS, FULL_PURITY)
    return math.sqrt(purity * min(max(weaker / float(rival), LEAST_LEAD), FULL_LEAD))

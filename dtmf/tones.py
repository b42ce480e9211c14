"""DTMF digits as samples, and the digits that make up a robot's beep."""

import functools
import itertools

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats

RATE = 8000  # samples a second, as on the telephone
ROWS_HZ = (697, 770, 852, 941)  # ITU-T Q.23
COLUMNS_HZ = (1209, 1336, 1477, 1633)
TONES_HZ = ROWS_HZ + COLUMNS_HZ
KEYPAD = ("123A", "456B", "789C", "*0#D")
KEYS = "".join(KEYPAD)
DIGIT_S = 0.04  # the shortest that a telephone receiver must accept (ITU-T Q.24)
TONE_AMPLITUDE = 0.45  # two tones together stay under full scale

MIN_RATE, MAX_RATE = 4000, 384_000

MAX_ROBOTS = 8
BEEP_S = 8 * DIGIT_S

_PHASES = 2 * np.pi * np.arange(round(DIGIT_S * RATE)) / RATE
_PROBES = np.exp(1j * np.outer(_PHASES, TONES_HZ)).astype(np.complex64)
# Four digits that sound each of the eight tones once: a full band makes a sharp arrival.
_PHRASES = [
    "".join(KEYPAD[row][column] for row, column in zip(rows, columns, strict=True))
    for rows, columns in itertools.product(itertools.permutations(range(4)), repeat=2)
]
_CODES = len(_PHRASES) ** 2
# Near the golden section of _CODES, so that neighbours sound unalike; coprime to it, so that no
# two share a code; and 1 modulo MAX_ROBOTS, so that a code's remainder is its robot.
_STRIDE = 205_049


def check_rate(rate: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise UserError(
            f"DTMF needs {MIN_RATE} to {MAX_RATE} samples a second, not {rate:g}. Use such a rate."
        )


@functools.lru_cache(2 * len(KEYS))
def _digit(key: str, rate: int, tone_s: float, gap_s: float) -> Floats:
    row, column = divmod(KEYS.index(key), len(COLUMNS_HZ))
    phases = 2 * np.pi * np.arange(round(tone_s * rate)) / rate
    tones = TONE_AMPLITUDE * (np.sin(ROWS_HZ[row] * phases) + np.sin(COLUMNS_HZ[column] * phases))
    return np.pad(tones, (0, round(gap_s * rate))).astype(np.float32)


def encode(digits: str, rate: int = RATE, tone_s: float = DIGIT_S, gap_s: float = 0.0) -> Floats:
    """By default as in a robot's beep, with no gaps."""
    return np.concatenate([_digit(key, rate, tone_s, gap_s) for key in digits])


def tones_in_place(samples: Floats, played: Floats) -> int:
    """How many of the eight tones are loud in every digit that played them.

    Each tone is compared only with itself, as a room may favour one tone over another by 18 dB.
    """
    heard, meant = (abs(sound.reshape(-1, len(_PHASES)) @ _PROBES) for sound in (samples, played))
    loud, due = (levels > levels.max(axis=0) / 2 for levels in (heard, meant))
    return int((loud | ~due).all(axis=0).sum())


def beep_digits(robot: int, exchange: int) -> str:
    """Eight digits that no other robot ever plays, nor this one for 41,472 exchanges."""
    first, second = divmod((exchange * MAX_ROBOTS + robot) * _STRIDE % _CODES, len(_PHRASES))
    return _PHRASES[first] + _PHRASES[second]

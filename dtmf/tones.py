"""DTMF digits as samples."""

import math
from collections.abc import Sequence

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats

RATE = 8000  # samples a second, as on the telephone
MIN_RATE, MAX_RATE = 4000, 384_000
ROWS_HZ = (697, 770, 852, 941)  # ITU-T Q.23
COLUMNS_HZ = (1209, 1336, 1477, 1633)
TONES_HZ = ROWS_HZ + COLUMNS_HZ
KEYPAD = ("123A", "456B", "789C", "*0#D")
KEYS = "".join(KEYPAD)
DIGIT_S = 0.04  # the shortest that a telephone receiver must accept (ITU-T Q.24)
TONE_AMPLITUDE = 0.45  # two tones together stay under full scale


def check_rate(rate: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise UserError(
            f"DTMF needs {MIN_RATE} to {MAX_RATE} samples a second, not {rate:g}. Use such a rate."
        )


def key_tones(key: str, count: int, rate: int = RATE, phases: Sequence[float] = (0, 0)) -> Floats:
    """So many samples of a key's low and high tones."""
    row, column = divmod(KEYS.index(key), len(COLUMNS_HZ))
    radians = np.arange(count) * (math.tau / rate)
    low, high = ROWS_HZ[row] * radians + phases[0], COLUMNS_HZ[column] * radians + phases[1]
    return np.asarray(TONE_AMPLITUDE * (np.sin(low) + np.sin(high)), np.float32)


def encode(
    digits: str, rate: int = RATE, tone_s: float = DIGIT_S, gap_s: float = DIGIT_S
) -> Floats:
    count, gap = round(tone_s * rate), round(gap_s * rate)
    return np.concatenate([np.pad(key_tones(key, count, rate), (0, gap)) for key in digits])

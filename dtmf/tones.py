"""DTMF digits as samples."""

import cmath
import math

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats
from lingodroids.kernels import kernel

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


@kernel
def sound_key(samples: Floats, key: int, rate: int, low_turn: float, high_turn: float) -> None:
    """Fill the samples with a key's two tones, which start at these fractions of a cycle."""
    low, high = cmath.exp(1j * math.tau * low_turn), cmath.exp(1j * math.tau * high_turn)
    low_step = cmath.exp(1j * math.tau * ROWS_HZ[key // 4] / rate)
    high_step = cmath.exp(1j * math.tau * COLUMNS_HZ[key % 4] / rate)
    for n in range(len(samples)):
        samples[n] = TONE_AMPLITUDE * (low.imag + high.imag)
        low, high = low * low_step, high * high_step


def encode(
    digits: str, rate: int = RATE, tone_s: float = DIGIT_S, gap_s: float = DIGIT_S
) -> Floats:
    count, gap = round(tone_s * rate), round(gap_s * rate)
    samples = np.zeros((len(digits), count + gap), np.float32)
    for key, row in zip(digits, samples, strict=True):
        sound_key(row[:count], KEYS.index(key), rate, 0.0, 0.0)
    return samples.ravel()

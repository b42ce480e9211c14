"""A robot's beep: eight digits with no gaps, which name the robot and the exchange."""

import functools
import hashlib
import itertools
import math

import numpy as np

from lingodroids.dtmf.tones import DIGIT_S, KEYPAD, KEYS, RATE, TONES_HZ, sound_key
from lingodroids.geometry import Floats

MAX_ROBOTS = 8
DIGITS = 8
SLACK_S = 0.02  # shared out unevenly among the digits
BEEP_S = DIGITS * DIGIT_S + SLACK_S

_TIMES = np.arange(round(BEEP_S * RATE) // DIGITS) / RATE
_PROBES = np.exp(1j * math.tau * np.outer(_TIMES, TONES_HZ)).astype(np.complex64)
# Four digits that sound each of the eight tones once: a full band makes a sharp arrival.
_PHRASES = [
    "".join(KEYPAD[row][column] for row, column in zip(rows, columns, strict=True))
    for rows, columns in itertools.product(itertools.permutations(range(4)), repeat=2)
]
_CODES = len(_PHRASES) ** 2
# Near the golden section of _CODES, so that neighbours sound unalike; coprime to it, so that no
# two share a code; and 1 modulo MAX_ROBOTS, so that a code's remainder is its robot.
_STRIDE = 205_049


def beep_digits(robot: int, exchange: int) -> str:
    """Eight digits that no other robot ever plays, nor this one for 41,472 exchanges."""
    first, second = divmod((exchange * MAX_ROBOTS + robot) * _STRIDE % _CODES, len(_PHRASES))
    return _PHRASES[first] + _PHRASES[second]


@functools.lru_cache(4 * MAX_ROBOTS)
def beep(robot: int, exchange: int, attempt: int = 0) -> Floats:
    """The samples, read-only.

    Any two beeps share some tones. Scrambled phases and lengths keep those from adding up.
    """
    scramble = hashlib.shake_128(f"{robot} {exchange} {attempt}".encode()).digest(3 * DIGITS)
    cuts, lows, highs = ([byte / 256 for byte in scramble[start::3]] for start in range(3))
    slacks = [0, *sorted(cuts[1:]), 1]
    edges = [round((n * DIGIT_S + slack * SLACK_S) * RATE) for n, slack in enumerate(slacks)]
    samples = np.empty(edges[-1], np.float32)
    for n, key in enumerate(beep_digits(robot, exchange)):
        sound_key(samples[edges[n] : edges[n + 1]], KEYS.index(key), RATE, lows[n], highs[n])
    samples.flags.writeable = False
    return samples


def tones_in_place(samples: Floats, played: Floats) -> int:
    """How many of a beep's tones are at least as loud in the samples, each in its own digit."""
    heard, meant = (abs(sound.reshape(DIGITS, -1) @ _PROBES) for sound in (samples, played))
    due = meant > meant.max() / 2
    return int(np.count_nonzero(heard[due] >= meant[due]))

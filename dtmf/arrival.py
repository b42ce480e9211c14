"""When a known beep first reaches a microphone, and how loudly."""

import enum
import math
from typing import NamedTuple

import numpy as np

from lingodroids.dtmf.beeps import tones_in_place
from lingodroids.dtmf.collision import holds_a_beep, rings
from lingodroids.dtmf.response import LULL_S, Response, responses
from lingodroids.dtmf.tones import RATE
from lingodroids.geometry import Floats
from lingodroids.settings import Positive

# These were chosen by trial in simulated rooms.
FIRST_PEAK = 0.5  # of the highest peak, which may be an echo
MIN_CLARITY = 7.0  # the first peak over the RMS of the lull before it; another beep seldom makes 6
MAX_RISE_S = 0.02
# Of a beep's 16 tones, echoes can fade a few. A click or another beep that makes a peak lacks more.
MIN_TONES, FADED = 11, 0.3
RAIL = 0.85  # of full scale: resampling ripples a clipped top
MIN_INTACT = 0.15  # of the samples, as when a beep is about 18 dB too loud


class Arrival(NamedTuple):
    time: float  # from the first sample to the rising edge, which leads by about 0.5 ms
    level: Positive  # the gain of the first path
    loudness_db: float  # of all that sounded while the beep did, from a full-scale sine


class Miss(enum.Enum):
    UNCLEAR = enum.auto()
    CLIPPED = enum.auto()
    COLLIDED = enum.auto()


def first_arrival(samples: Floats, beep: Floats) -> Arrival | Miss:
    """The beep's shortest path into the samples, if it stands out clearly."""
    if len(samples) < len(beep):
        return Miss.UNCLEAR
    tried = []
    for response in responses(samples, beep):
        if peak := _first_peak(response):
            time, level = peak
            heard = samples[max(round(time * RATE), 0) :][: len(beep)]
            # Clipping lowers a gain by about the share of the samples that it flattens.
            intact = float(np.mean(abs(heard) < RAIL * abs(heard).max(initial=1)))
            if intact < MIN_INTACT:
                return Miss.CLIPPED
            if tones_in_place(heard, beep * (FADED * level)) >= MIN_TONES:
                return Arrival(time, level / intact, 10 * math.log10(2 * np.mean(heard**2)))
        tried.append(response)
    return Miss.COLLIDED if not any(map(rings, tried)) and holds_a_beep(samples) else Miss.UNCLEAR


def _first_peak(response: Response) -> tuple[float, float] | None:
    """The time of its rising edge, and its height."""
    whole = response.envelope[: response.starts]
    peak = int(np.argmax(whole > FIRST_PEAK * whole.max()))
    while peak + 1 < len(whole) and whole[peak + 1] > whole[peak]:
        peak += 1
    level = float(whole[peak])

    # The floor's echo merges with the peak and drags it late, but hardly moves the rising edge.
    before = response.envelope[np.arange(peak - response.steps(LULL_S), peak + 1)]
    below = np.flatnonzero(before < level / 2)
    edge = int(below[-1]) if len(below) else 0
    if len(before) - edge > response.steps(MAX_RISE_S):
        return None
    # A room cannot answer early, but noise, other beeps and a wrong Doppler shift spread both ways.
    if level <= MIN_CLARITY * np.sqrt(np.mean(before[:edge] ** 2)):
        return None
    fraction = float((level / 2 - before[edge]) / (before[edge + 1] - before[edge]))
    return (peak + 1 - len(before) + edge + fraction) * response.step_s, level

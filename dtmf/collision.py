"""Signs that another beep hid the expected one: something beeped, but no room answers to this beep.

The limits were chosen by trial in simulated rooms.
"""

import numpy as np
from scipy import fft

from lingodroids.dtmf.response import BAND_HZ, LULL_S, Response
from lingodroids.dtmf.tones import RATE, TONES_HZ
from lingodroids.geometry import Floats

EARLY_ECHOES_S = 0.05
MIN_RING = 4.0  # their power over the lull's
DYING_S = 0.2  # at a recording's start, where the last beep's echo may be
MIN_LASTING = 0.15  # the energy after that over the energy in it; a 1 s echo leaves 0.07
TONE_WIDTH_HZ = 20  # to either side
MIN_TONAL = 0.8  # of the band's energy; a beep has 0.9, and white noise 0.23


def rings(response: Response) -> bool:
    """Whether the expected beep stirs the room at all, even if its first path is unclear."""
    lull, early = response.steps(LULL_S), response.steps(EARLY_ECHOES_S)
    power = response.envelope[np.arange(-lull, response.starts + early)] ** 2
    energy = np.cumsum(power, dtype=np.float64)
    before, at, after = energy[: -lull - early], energy[lull:-early], energy[lull + early :]
    return bool(((after - at) / early > MIN_RING * (at - before) / lull).any())


def holds_a_beep(samples: Floats) -> bool:
    dying, lasting = np.split(samples, [round(DYING_S * RATE)])
    if lasting @ lasting <= MIN_LASTING * (dying @ dying):
        return False
    power = abs(fft.rfft(lasting, RATE)) ** 2  # a bin for each hertz
    tonal = sum(power[hz - TONE_WIDTH_HZ : hz + TONE_WIDTH_HZ].sum() for hz in TONES_HZ)
    return bool(tonal > MIN_TONAL * power[slice(*BAND_HZ)].sum())

"""When a known beep first reaches a microphone, and how loudly."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import fft

from lingodroids.dtmf.tones import RATE, tones_in_place
from lingodroids.geometry import Floats
from lingodroids.settings import Positive

BAND_HZ = (500, 1900)  # the eight tones and their skirts
MAX_DOPPLER_HZ = 2.7  # mid-band, for robots that close at 0.8 m/s
# These were chosen by trial in the simulated office.
WHITENING_FLOOR = 0.03  # of the beep's mean power: any lower lifts the noise between the tones
FIRST_PEAK = 0.5  # of the highest peak, which may be an echo
MIN_CLARITY = 5.0  # the first peak over the RMS of the lull before it
LULL_S = 0.04
MIN_TONES = 6  # of eight: echoes can cancel one or two
MAX_CLIPPED = 1 / 3  # of the beep's length; two tones clipped this often read 3 dB low


class Arrival(NamedTuple):
    time: float  # from the first sample to the rising edge, which leads by about 0.5 ms
    level: Positive  # the gain of the first path


def first_arrival(samples: Floats, beep: Floats) -> Arrival | None:
    """The beep's shortest path into the samples, or None unless it stands out clearly."""
    if len(samples) < len(beep) or np.count_nonzero(abs(samples) > 0.99) > MAX_CLIPPED * len(beep):
        return None
    for envelope, step_s in _responses(samples, beep):
        if arrival := _first_peak(envelope, step_s, (len(samples) - len(beep)) / RATE):
            # A beep that shares a few digits with this one also makes a peak.
            start = max(round(arrival.time * RATE), 0)
            if tones_in_place(samples[start : start + len(beep)], beep) >= MIN_TONES:
                return arrival
    return None


def _responses(samples: Floats, beep: Floats) -> Iterator[tuple[Floats, float]]:
    """The circular envelope of the impulse response and its time step, for each Doppler shift."""
    size = fft.next_fast_len(len(samples) + len(beep) // 2, real=True)
    low, high = (hz * size // RATE for hz in BAND_HZ)
    played, heard = fft.rfft(beep, size)[low:high], fft.rfft(samples, size)
    power = abs(played) ** 2
    weights = 1 / (power + WHITENING_FLOOR * power.mean())
    inverse = played.conj() * (weights / (power * weights).sum())
    steps = fft.next_fast_len(size // 2)
    most = round(MAX_DOPPLER_HZ * size / RATE)
    for shift in sorted(range(-most, most + 1), key=abs):
        response = fft.ifft(heard[low + shift : high + shift] * inverse, steps, norm="forward")
        yield abs(response), size / steps / RATE


def _first_peak(envelope: Floats, step_s: float, latest_s: float) -> Arrival | None:
    whole = envelope[: int(latest_s / step_s) + 1]
    peak = int(np.argmax(whole > FIRST_PEAK * whole.max()))
    while peak + 1 < len(whole) and whole[peak + 1] > whole[peak]:
        peak += 1
    level = float(whole[peak])

    # The floor's echo merges with the peak and drags it late, but hardly moves the rising edge.
    before = envelope[np.arange(peak - round(LULL_S / step_s), peak + 1)]
    below = np.flatnonzero(before < level / 2)
    edge = int(below[-1]) if len(below) else 0
    # A room cannot answer early, but noise and a wrong Doppler shift spread both ways.
    if edge < len(before) / 2 or level <= MIN_CLARITY * np.sqrt(np.mean(before[:edge] ** 2)):
        return None
    fraction = float((level / 2 - before[edge]) / (before[edge + 1] - before[edge]))
    return Arrival((peak + 1 - len(before) + edge + fraction) * step_s, level)

"""The room's impulse response, from a recording of a known beep."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from lingodroids.dtmf.tones import RATE
from lingodroids.geometry import Floats

BAND_HZ = (500, 1900)  # the eight tones and their skirts
MAX_DOPPLER_HZ = 2.7  # mid-band, for robots that close at 0.8 m/s
WHITENING_FLOOR = 0.04  # of the beep's mean power: any lower lifts the noise between the tones
LULL_S = 0.125
# Whitening would turn the cut through an earlier beep's echo into a click.
FADE_IN = np.linspace(0, 1, RATE // 25, dtype=np.float32)


class Response(NamedTuple):
    envelope: Floats  # circular: its end comes before its start
    step_s: float
    starts: int  # the steps at which a whole beep fits in the recording

    def steps(self, seconds: float) -> int:
        return round(seconds / self.step_s)


def responses(samples: Floats, beep: Floats) -> Iterator[Response]:
    """First for robots that stand still, and then for the Doppler shift that fits best."""
    size = fft.next_fast_len(len(samples) + len(beep) // 2, real=True)
    low, high = (hz * size // RATE for hz in BAND_HZ)
    faded = np.concatenate([samples[: len(FADE_IN)] * FADE_IN, samples[len(FADE_IN) :]])
    played, heard = fft.rfft(beep, size)[low:high], fft.rfft(faded, size)
    power = abs(played) ** 2
    weights = 1 / (power + WHITENING_FLOOR * power.mean())
    inverse = played.conj() * (weights / (power * weights).sum())
    steps = fft.next_fast_len(size // 2)

    def shifted(bins: int) -> Response:
        response = fft.ifft(heard[low + bins : high + bins] * inverse, steps, norm="forward")
        starts = (len(samples) - len(beep)) * steps // size + 1
        return Response(abs(response), size / steps / RATE, starts)

    yield shifted(0)
    most = round(MAX_DOPPLER_HZ * size / RATE)
    spectra = np.stack([heard[low + bins : high + bins] for bins in range(-most, most + 1)])
    if best := _sharpest(spectra * inverse) - most:
        yield shifted(best)


def _sharpest(spectra: NDArray[np.complexfloating[Any, Any]]) -> int:
    """The spectrum whose response has its energy in the fewest peaks."""
    power = np.square(abs(fft.ifft(spectra, fft.next_fast_len(spectra.shape[1]))), dtype=float)
    return int(np.argmax((power**2).sum(axis=1) / (power.sum(axis=1) ** 2 + 1e-300)))

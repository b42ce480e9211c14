"""The band round the DTMF tones, 40 ms at a time, straight from samples at any rate."""

import math
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numpy.typing import DTypeLike, NDArray

from lingodroids.dtmf.tones import COLUMNS_HZ
from lingodroids.geometry import Floats
from lingodroids.kernels import inlined

HOP_S = 0.01  # from one frame to the next
SPAN = 4  # hops in a frame, which puts the bins 25 Hz apart
BINS = 64
HEADROOM = 7  # bins above the highest tone
MEMORY = 8  # frames
SILENCE = np.float32(1e-13)  # a power far under the last bit of a 16-bit sample
CACHE_LINE = 64  # bytes

# The latest spectra, in rings. A spectrum is a row of real parts and a row of imaginary ones.
RECENT = np.dtype(
    [
        ("delays", "f4", (SPAN, 2, BINS)),  # from each hop of a frame to the frame's middle
        ("hops", "f4", (SPAN, 2, BINS)),
        ("frames", "f4", (MEMORY, 2, BINS)),
        ("power", "f4", (MEMORY, BINS)),
    ],
    align=True,
)
Recent = Any  # one such record


class Spectrogram:
    def __init__(self, rate: float) -> None:
        self.hop = 2 * round(rate * HOP_S / 2)
        self.bin_hz = rate / (SPAN * self.hop)
        self.first_bin = int(COLUMNS_HZ[-1] / self.bin_hz) + HEADROOM - BINS + 1
        per_hop = math.tau / SPAN * (self.first_bin + np.arange(BINS))
        from_middle = (np.arange(self.hop // 2) + 0.5) / self.hop
        self.waves = _aligned_zeros(self.hop * BINS, np.float32).reshape(-1, 2, BINS)
        self.waves[:] = _phasors(np.outer(from_middle, per_hop)) / (SPAN * self.hop)
        self.recent = _aligned_zeros(1, RECENT)
        self.recent["delays"] = _phasors(np.outer(np.arange(SPAN) - (SPAN - 1) / 2, per_hop))
        self.recent["power"] = SILENCE


def _phasors(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), -np.sin(angles)], axis=1)


def _aligned_zeros(count: int, kind: DTypeLike) -> NDArray[Any]:
    """A vector that straddles two cache lines takes twice as long to load."""
    room = np.zeros(count * np.dtype(kind).itemsize + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    return room[start : start - CACHE_LINE].view(kind)


def _on_the_stack(_typing: Any) -> Any:
    def generate(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(numba.float32), size=BINS + 2)

    return numba.types.CPointer(numba.float32)(), generate


# Room for a row of bins and a margin. Nothing else can point into the stack, so the compiler keeps
# the row in vector registers, which is nearly three times as fast as an ordinary array.
registers = numba.extending.intrinsic(_on_the_stack)


@inlined
def add_hop(recent: Recent, n: int, samples: Floats, middle: int, waves: Floats) -> None:
    """Store the nth hop's own spectrum. Folding the hop about its middle halves the work."""
    real, imaginary = numba.carray(registers(), BINS), numba.carray(registers(), BINS)
    for k in range(BINS):
        real[k] = imaginary[k] = 0
    for offset in range(len(waves)):
        late, early = samples[np.uintp(middle + offset)], samples[np.uintp(middle - 1 - offset)]
        for k in range(BINS):
            real[k] += (late + early) * waves[offset, 0, k]
            imaginary[k] += (late - early) * waves[offset, 1, k]
    for k in range(BINS):
        recent.hops[n % SPAN, 0, k], recent.hops[n % SPAN, 1, k] = real[k], imaginary[k]


@inlined
def add_frame(recent: Recent, n: int) -> None:
    """Join the last hops' spectra into the nth frame's, under a Hann window."""
    real, imaginary = numba.carray(registers(), BINS + 2), numba.carray(registers(), BINS + 2)
    real[0] = imaginary[0] = real[-1] = imaginary[-1] = 0
    for k in range(BINS):
        real_sum = imaginary_sum = np.float32(0)
        for place in range(SPAN):
            hop = (n + 1 + place) % SPAN
            x, y = recent.hops[hop, 0, k], recent.hops[hop, 1, k]
            real_sum += x * recent.delays[place, 0, k] - y * recent.delays[place, 1, k]
            imaginary_sum += x * recent.delays[place, 1, k] + y * recent.delays[place, 0, k]
        real[k + 1], imaginary[k + 1] = real_sum, imaginary_sum
    for k in range(BINS):
        x = (real[k] + real[k + 1]) + (real[k + 1] + real[k + 2])
        y = (imaginary[k] + imaginary[k + 1]) + (imaginary[k + 1] + imaginary[k + 2])
        recent.frames[n % MEMORY, 0, k], recent.frames[n % MEMORY, 1, k] = x, y
        recent.power[n % MEMORY, k] = x * x + y * y + SILENCE


@inlined
def power_at(recent: Recent, n: int, k: int) -> float:
    power: float = recent.power[n % MEMORY, np.uintp(k)]
    return power


@inlined
def phasor_at(recent: Recent, n: int, k: int) -> complex:
    return complex(recent.frames[n % MEMORY, 0, k], recent.frames[n % MEMORY, 1, k])

"""DTMF digits from a stream of samples."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lingodroids.dtmf.keys import Tuning, tune
from lingodroids.dtmf.presses import BOUNCE, CONTEST, CONVINCING_DB, Records, at_rest, follow
from lingodroids.dtmf.spectrogram import HOP_S, SPAN, Spectrogram, add_frame, add_hop
from lingodroids.dtmf.tones import KEYS, check_rate
from lingodroids.geometry import Floats, Ints
from lingodroids.kernels import kernel

LAG = SPAN  # hops from a key's start to its first sighting


class Digit(NamedTuple):
    key: str
    time: float  # when it began, from the first sample


class Decoder:
    """Gives the same digits and times however the samples are split into blocks."""

    def __init__(self, rate: float) -> None:
        check_rate(rate)
        self._spectrogram = Spectrogram(rate)
        self._tuning = tune(self._spectrogram)
        self._hop = self._spectrogram.hop
        self._hop_s = self._hop / rate
        self._hops = 0
        self._spare: Floats = np.empty(0, np.float32)  # short of a hop
        self._state = at_rest()
        self._doubtful: Ints = np.empty((0, 2), np.int64)

    def feed(self, samples: Floats) -> list[Digit]:
        """The digits that these mono samples make certain."""
        samples = np.require(samples, np.float32, ("C", "W"))
        if len(self._spare):
            samples = np.concatenate([self._spare, samples])
        hops = len(samples) // self._hop
        self._spare = samples[hops * self._hop :].copy()
        waves, recent = self._spectrogram.waves, self._spectrogram.recent
        certain, self._doubtful = _scan(
            samples, self._hops, waves, recent, self._tuning, self._state, self._doubtful
        )
        self._hops += hops
        return [Digit(KEYS[key], max(n - LAG, 0) * self._hop_s) for key, n in certain.tolist()]

    def finish(self) -> list[Digit]:
        """The digit that was still sounding when the samples ended, if any."""
        return self.feed(np.zeros((SPAN + CONTEST + 1) * self._hop, np.float32))


def decode(blocks: Iterable[Floats], rate: float) -> Iterator[Digit]:
    decoder = Decoder(rate)
    for block in blocks:
        yield from decoder.feed(block)
    yield from decoder.finish()


def merge(digits: Iterable[Digit]) -> list[Digit]:
    """Several channels' digits in order. A press that two channels heard counts once."""
    merged, latest = [], dict.fromkeys(KEYS, -math.inf)
    for digit in sorted(digits, key=lambda digit: digit.time):
        if digit.time - latest[digit.key] > (BOUNCE - 0.5) * HOP_S:
            merged.append(digit)
            latest[digit.key] = digit.time
    return merged


@kernel
def _scan(
    samples: Floats,
    first: int,
    waves: Floats,
    recents: Records,
    tuning: Tuning,
    states: Records,
    doubtful: Ints,
) -> tuple[Ints, Ints]:
    """The keys and frames of the presses that are now certain, and of those still in doubt."""
    recent, state, hop = recents[0], states[0], 2 * len(waves)
    hops = len(samples) // hop
    presses = np.empty((len(doubtful) + hops // CONTEST + 1, 2), np.int64)
    certain, count = 0, len(doubtful)
    presses[:count] = doubtful
    for n in range(first, first + hops):
        add_hop(recent, n, samples, (n - first) * hop + hop // 2, waves)
        add_frame(recent, n)
        if follow(state, recent, n, tuning):
            if state.run_start == state.contender.frame:
                count = certain  # the run before never convinced
            presses[count, 0], presses[count, 1] = state.contender.key, state.contender.frame
            count += 1
        if state.run_clarity > CONVINCING_DB:
            certain = count
    return presses[:certain], presses[certain:count]

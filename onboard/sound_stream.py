"""Between a sound device's blocks and hearing's samples: rates, volume and the sample count."""

import math
from collections import deque
from typing import Annotated, Literal

import msgspec
import numpy as np
from scipy import signal

from lingodroids.dtmf.tones import RATE
from lingodroids.geometry import Floats
from lingodroids.onboard.hearing import Audio
from lingodroids.settings import Settings

BLOCKS_PER_SECOND = 50
BACKLOG_S = 5
LATE_S = 3 / BLOCKS_PER_SECOND  # from one block to the next
SETTLING_S = 0.5  # in which a device may glitch as it starts
PASSBAND_HZ = 3600


class AudioSettings(Settings, frozen=True):
    microphone: str = ""  # part of a device's name; empty for the system's default
    speaker: str = ""
    rate: Literal[8000, 16_000, 32_000, 48_000, 96_000] = 48_000
    volume: Annotated[float, msgspec.Meta(gt=0, le=1)] = 1.0


class SoundStream:
    """The device's thread may call `exchange`. It shares only two deques and a flag."""

    def __init__(self, settings: AudioSettings) -> None:
        self.block = settings.rate // BLOCKS_PER_SECOND
        self.needs_restart = False  # a glitch can leave a backlog that delays all sound for good
        self._factor = settings.rate // RATE
        self._volume = settings.volume
        self._taps = signal.firwin(16 * self._factor + 1, PASSBAND_HZ, fs=settings.rate)
        self._memory = np.zeros(len(self._taps) - 1)
        self._silence = np.zeros(self.block, np.float32)
        self._to_play: deque[Floats] = deque()
        self._captured: deque[Audio] = deque(maxlen=BACKLOG_S * BLOCKS_PER_SECOND)
        self._count = 0
        self._started = self._latest = math.inf

    def exchange(self, now: float, captured: Floats, glitch: bool) -> Floats:
        """Take the block that the device has just captured, and give it one to play."""
        # A sound server hides some of its glitches, but not that a block came late.
        if glitch or now > self._latest + LATE_S:
            self._skip()
            self.needs_restart |= now > self._started + SETTLING_S
        self._started, self._latest = min(self._started, now), now
        self._captured.append(Audio(now - 1 / BLOCKS_PER_SECOND, self._count, captured))
        self._count += len(captured) // self._factor
        return self._to_play.popleft() if self._to_play else self._silence

    def interrupt(self) -> None:
        """The device has stopped. What was waiting to be played is too late now."""
        self._skip()
        self._to_play.clear()
        self.needs_restart, self._started = False, math.inf

    def play(self, samples: Floats) -> None:
        fine = signal.resample_poly(samples * self._volume, self._factor, 1).astype(np.float32)
        self._to_play.extend(np.pad(fine, (0, -len(fine) % self.block)).reshape(-1, self.block))

    def read(self) -> Audio | None:
        """The samples since the last read, or since the last break if there has been one."""
        run: list[Audio] = []
        for _ in range(len(self._captured)):
            block = self._captured.popleft()
            if run and block.index != run[-1].index + len(run[-1].samples) // self._factor:
                run.clear()
            run.append(block)
        if not run:
            return None
        fine = np.concatenate([block.samples for block in run])
        smooth, self._memory = signal.lfilter(self._taps, 1, fine, zi=self._memory)
        return run[0]._replace(samples=smooth[:: self._factor].clip(-1, 1).astype(np.float32))

    def _skip(self) -> None:
        """Devices do not say how much was lost. Any jump in the count will do."""
        self._count += RATE // BLOCKS_PER_SECOND

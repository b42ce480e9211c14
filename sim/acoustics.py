"""Sound as samples, from the robots' speakers to their microphones."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy import fft

from lingodroids.dtmf.ranging import SPEED_OF_SOUND
from lingodroids.dtmf.tones import RATE
from lingodroids.geometry import Floats, Point
from lingodroids.kernels import kernel
from lingodroids.onboard.hearing import Audio
from lingodroids.seeds import stream
from lingodroids.settings import NonNegative, Positive, Settings
from lingodroids.sim.echoes import Echoes, Obstruction

CRUISE_SPEED = 0.4
NOISE_LOOP = 1 << 17  # samples: 16 s, far longer than an exchange
PINK_FROM_HZ = 100
OVERSAMPLING = 4  # keeps linear interpolation within about 1% at the highest tone


class SoundSettings(Settings, frozen=True):
    """Levels are dB SPL."""

    speaker_db: NonNegative = 78.0  # a full-scale sine at 1 m: a small powered speaker
    clipping_db: NonNegative = 100.0  # the sine that fills the microphone's scale
    office_db: NonNegative = 50.0  # ventilation and computers
    motor_db: NonNegative = 65.0  # at the robot's own microphone, at 0.4 m/s
    gain_error_db: NonNegative = 3.0  # the most that a speaker or a microphone is off
    rt60_s: Positive = 0.5
    wall_loss_db: NonNegative = 20.0  # a light door; a partition takes more
    latency_s: NonNegative = 0.04
    latency_spread_s: NonNegative = 0.04  # each playback is up to this much later still


class _Microphone:
    def __init__(self, settings: SoundSettings, rng: np.random.Generator) -> None:
        self._gain = _gain_error(settings, rng)
        self._origin = int(rng.integers(1 << 30))
        self._office = _pink_noise(rng) * _amplitude(settings.office_db - settings.clipping_db)
        self._motor = _pink_noise(rng) * _amplitude(settings.motor_db - settings.clipping_db)
        self._coming: Floats = np.zeros(0, np.float32)  # from the next sample on

    def add(self, sound: Floats) -> None:
        shorter, self._coming = sorted((sound, self._coming), key=len)
        self._coming[: len(shorter)] += shorter

    def read(self, start: int, count: int, speed: float) -> Audio:
        samples = np.empty(count, np.float32)
        effort = abs(speed) / CRUISE_SPEED
        _mix(samples, self._coming, self._office, self._motor, start, effort, self._gain)
        self._coming = self._coming[count:]
        return Audio(start / RATE, self._origin + start, samples)


class Air:
    def __init__(
        self,
        settings: SoundSettings,
        names: Sequence[str],
        seed: int,
        obstruction: Obstruction,
        room: Callable[[Point], Floats],
    ) -> None:
        self._settings = settings
        self._room = room
        self._echoes = Echoes(settings.rt60_s, settings.wall_loss_db, obstruction)
        self._microphones = {n: _Microphone(settings, stream(seed, "microphone", n)) for n in names}
        self._rngs = {name: stream(seed, "speaker", name) for name in names}
        volume = _amplitude(settings.speaker_db - settings.clipping_db)
        self._volumes = {n: volume * _gain_error(settings, rng) for n, rng in self._rngs.items()}
        self._played: list[tuple[str, float, Floats]] = []
        self._positions: Mapping[str, Point] = {}
        self._sample: int | None = None

    def play(self, name: str, now: float, samples: Floats) -> None:
        self._played.append((name, now, samples))

    def listen(
        self, now: float, positions: Mapping[str, Point], speeds: Mapping[str, float]
    ) -> dict[str, Audio]:
        """Each microphone's samples since the last call. The first call starts the recording."""
        end = round(now * RATE)
        start = end if self._sample is None else self._sample
        for name, time, samples in self._played:
            rng, settings = self._rngs[name], self._settings
            latency = settings.latency_s + settings.latency_spread_s * rng.random()
            delay = max(time + latency - start / RATE, 0.0)
            sound = (samples * self._volumes[name]).astype(np.float32)
            images = self._room(positions[name])
            for listener, microphone in self._microphones.items():
                path = self._echoes.response(
                    positions[name], images, positions[listener], delay, rng
                )
                closing = self._closing(name, listener, positions, speeds, (end - start) / RATE)
                microphone.add(_convolve(_doppler(sound, closing), path))
        self._played.clear()
        self._sample, self._positions = end, dict(positions)
        return {
            name: microphone.read(start, end - start, speeds[name])
            for name, microphone in self._microphones.items()
        }

    def _closing(
        self,
        one: str,
        other: str,
        positions: Mapping[str, Point],
        speeds: Mapping[str, float],
        elapsed: float,
    ) -> float:
        """How fast two robots near each other. A robot that was carried has no speed."""
        if not elapsed:
            return 0.0
        before, after = (math.dist(at[one], at[other]) for at in (self._positions, positions))
        limit = abs(speeds[one]) + abs(speeds[other])
        return max(-limit, min((before - after) / elapsed, limit))


def _amplitude(db: float) -> float:
    return math.pow(10, db / 20)


def _gain_error(settings: SoundSettings, rng: np.random.Generator) -> float:
    return _amplitude(rng.uniform(-settings.gain_error_db, settings.gain_error_db))


def _pink_noise(rng: np.random.Generator) -> Floats:
    """A seamless loop with the power of a full-scale sine."""
    hz = fft.rfftfreq(NOISE_LOOP, 1 / RATE)
    white = fft.rfft(rng.standard_normal(NOISE_LOOP))
    pink = fft.irfft(white / np.sqrt(np.maximum(hz, PINK_FROM_HZ)))
    return np.asarray(pink / (pink.std() * math.sqrt(2)), np.float32)


def _doppler(sound: Floats, closing_speed: float) -> Floats:
    if not closing_speed:
        return sound
    size = fft.next_fast_len(len(sound), real=True)
    fine = fft.irfft(fft.rfft(sound, size), size * OVERSAMPLING) * OVERSAMPLING
    places = np.arange(len(sound)) * (OVERSAMPLING * (1 + closing_speed / SPEED_OF_SOUND))
    return np.asarray(np.interp(places, np.arange(len(fine)), fine, right=0), np.float32)


def _convolve(sound: Floats, response: Floats) -> Floats:
    size = fft.next_fast_len(len(sound) + len(response), real=True)
    convolved: Floats = fft.irfft(fft.rfft(sound, size) * fft.rfft(response, size), size)
    return convolved


@kernel
def _mix(
    out: Floats,
    sound: Floats,
    office: Floats,
    motor: Floats,
    start: int,
    effort: float,
    gain: float,
) -> None:
    for i in range(len(out)):
        looped = (start + i) % NOISE_LOOP
        pressure = office[looped] + effort * motor[looped]
        if i < len(sound):
            pressure += sound[i]
        out[i] = max(-1.0, min(gain * pressure, 1.0))

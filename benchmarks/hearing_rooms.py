"""The robots' own hearing code, in pyroomacoustics rooms and in measured ones.

python benchmarks/hearing_rooms.py [--seed N] [--rooms N]
"""

import argparse
import itertools
import math
from typing import NamedTuple

import hearing_signals as signals
import msgspec
import numpy as np
import pyroomacoustics
from scipy import signal

from lingodroids.core import Envelope, Output
from lingodroids.dtmf.ranging import SPEED_OF_SOUND
from lingodroids.dtmf.tones import RATE, TONE_AMPLITUDE
from lingodroids.onboard.hearing import MESSAGES, Audio, Hearing, HearingSettings

TICK = 0.1
SPACING_M = HearingSettings().spacing_m
GAIN_DB, CLOCK_PPM = 6.0, 100.0  # every speaker, microphone and clock is this far up or down
VOLUME = 0.08  # a full-scale sine at 1 m, at the microphone: 78 dB SPL, on a scale of 100 dB
OVERSAMPLING = 8


class Robots:
    """Robots that hear through some air, and talk over an ordered link."""

    def __init__(self, air, names="ab", **settings):
        self.air = air
        self.robots = {name: Hearing(name, names, HearingSettings(**settings)) for name in names}
        self.verdicts = {name: [] for name in names}
        self.beeps = []  # when, and by whom
        self.delay = lambda: 1  # in ticks
        self.microphone = lambda name, audio: audio
        self.speaker = lambda name, beep: beep
        self.mail = {pair: [] for pair in itertools.permutations(names, 2)}
        self.ids = itertools.count(1)
        self.ticks = 0
        self.tick()

    @property
    def now(self):
        return self.ticks * TICK

    def listen(self):
        return self.air.listen(self.now)

    def post(self, sender, out):
        for peer, message, _ in out.mail:
            assert isinstance(message, MESSAGES)
            wire = msgspec.msgpack.decode(msgspec.msgpack.encode(message), type=type(message))
            self.mail[sender, peer].append((self.ticks + self.delay(), Envelope(sender, wire)))

    def call(self, caller, partner):
        out = Output()
        self.robots[caller].call(self.now, partner, next(self.ids), out)
        self.post(caller, out)

    def tick(self):
        self.ticks += 1
        for name, audio in self.listen().items():
            inbox, out = [], Output()
            for (_, peer), queue in self.mail.items():
                while peer == name and queue and queue[0][0] <= self.ticks:
                    inbox.append(queue.pop(0)[1])
            audio = self.microphone(name, audio)
            beep, verdicts = self.robots[name].step(self.now, audio, inbox, out)
            if beep is not None:
                self.beeps.append((self.now, name))
                self.air.play(name, self.now, self.speaker(name, beep))
            self.verdicts[name] += verdicts
            self.post(name, out)

    def settle(self):
        while any(robot.busy for robot in self.robots.values()) or any(self.mail.values()):
            self.tick()

    def exchange(self):
        self.beeps.clear()
        self.call("a", "b")
        self.settle()
        return self.verdicts["a"][-1], self.verdicts["b"][-1]


class Room:
    """The air between robots a and b, from an impulse response for each speaker and microphone.

    The noise is white, and `snr_db` under a beep's direct sound at 1.5 m.
    """

    def __init__(self, rng, responses, snr_db=20.0):
        def off_by(amount):
            return {name: amount * rng.choice([-1, 1]) for name in "ab"}

        self._rng, self._responses = rng, responses
        self._speakers_db, self._microphones_db = off_by(GAIN_DB), off_by(GAIN_DB)
        self._rates = {name: RATE * (1 + ppm / 1e6) for name, ppm in off_by(CLOCK_PPM).items()}
        self._noise = VOLUME * TONE_AMPLITUDE / 1.5 / 10 ** (snr_db / 20)
        self._counts = dict.fromkeys("ab", 0)
        self._coming = {name: np.zeros(3 * RATE) for name in "ab"}

    def play(self, name, now, samples):
        start = now + self._rng.uniform(0.04, 0.08)
        for listener, coming in self._coming.items():
            wet = signal.fftconvolve(samples, self._responses[name, listener])
            wet = signal.resample_poly(wet, OVERSAMPLING, 1)
            sent = start + np.arange(len(wet)) / OVERSAMPLING / self._rates[name]
            taken = (self._counts[listener] + np.arange(len(coming))) / self._rates[listener]
            coming += (
                np.interp(taken, sent, wet, 0, 0) * VOLUME * 10 ** (self._speakers_db[name] / 20)
            )

    def listen(self, now):
        return {name: self._read(name, now) for name in "ab"}

    def _read(self, name, now):
        index, self._counts[name] = self._counts[name], round(now * self._rates[name])
        sound, later = np.split(self._coming[name], [self._counts[name] - index])
        self._coming[name] = np.pad(later, (0, len(sound)))
        sound = sound + self._rng.normal(0, self._noise, len(sound))
        sound = (sound * 10 ** (self._microphones_db[name] / 20)).clip(-1, 1)
        return Audio(index / self._rates[name], index, sound.astype(np.float32))


def shoebox(rng, distance):
    """Responses in a random room. Each microphone is 10 cm from its speaker, in any direction."""
    size = rng.uniform((3.5, 3.0, 2.4), (10.0, 9.0, 3.4))
    absorption, order = pyroomacoustics.inverse_sabine(rng.uniform(0.3, 0.7), size)
    material = pyroomacoustics.Material(absorption)
    room = pyroomacoustics.ShoeBox(size, RATE, materials=material, max_order=order)
    while True:
        a, angle = rng.uniform(0, size[:2]), rng.uniform(0, math.tau)
        floor = np.array([a, a + distance * np.array([math.cos(angle), math.sin(angle)])])
        if np.minimum(floor, size[:2] - floor).min() > 0.3:
            break
    centres = np.column_stack([floor, np.full(2, rng.uniform(0.3, 1.2))])
    arms = rng.standard_normal((2, 3))
    arms *= SPACING_M / 2 / np.linalg.norm(arms, axis=1, keepdims=True)
    for speaker in centres - arms:
        room.add_source(speaker)
    room.add_microphone_array((centres + arms).T)
    room.compute_rir()
    pairs = itertools.product(enumerate("ab"), repeat=2)
    return {(speaker, listener): room.rir[m][s] for (s, speaker), (m, listener) in pairs}


def measured():
    """Each measured response's label, and responses with it between the robots.

    The files' levels are arbitrary, so the first arrival is scaled to 1/r. A robot's path to its
    own microphone was not measured, and is dry.
    """
    lead = np.arange(RATE // 100)  # room for a pulse's early ripples
    own = np.sinc(np.arange(2 * len(lead)) - len(lead) - SPACING_M / SPEED_OF_SOUND * RATE)
    for label, response, rate in signals.labelled(signals.AUDIO / "rooms"):
        first = round(float(label["first_arrival_ms"]) / 1000 * rate)
        direct = response[first - rate // 2000 : first + rate // 1000]
        gain = np.sqrt(np.mean(abs(np.fft.rfft(direct, rate)[700:1600]) ** 2))
        across = signal.resample_poly(np.pad(response, (rate // 100, 0)), RATE, rate)
        across *= rate / RATE / gain / float(label["distance_m"])
        pairs = itertools.product("ab", repeat=2)
        yield label, {(s, m): own / SPACING_M if s == m else across for s, m in pairs}


class Trial(NamedTuple):
    heard: bool
    error_m: float  # infinite with no range
    seconds: float  # from the first beep to the later verdict


def trials(rng, responses, distance, count, **air):
    for _ in range(count):
        robots = Robots(Room(rng, responses, **air))
        robots.ids = itertools.count(int(rng.integers(1 << 30)))
        verdict, _ = robots.exchange()
        error = abs((verdict.distance_m or math.inf) - distance)
        yield Trial(verdict.heard, error, robots.now - robots.beeps[0][0])


def report(title, distance, results):
    heard, errors, seconds = np.array(results).T
    right = np.mean(heard == (distance <= HearingSettings().range_m))
    ranged = errors[np.isfinite(errors)]
    usual = np.percentile(errors, 95, method="higher")
    print(
        f"| {title} | {len(results)} | {right:.1%} | {len(ranged) / len(results):.1%} |",
        f"{usual:.3f} | {ranged.max(initial=0):.3f} | {seconds.max():.1f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rooms", type=int, default=200, help="at each distance")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    print("| | Exchanges | Right | Ranged | 95% error, m | Worst range's error, m | Longest, s |")
    for distance in (1.25, 1.75):
        rooms = [shoebox(rng, distance) for _ in range(options.rooms)]
        for snr_db in (20, 10, 0):
            results = [t for room in rooms for t in trials(rng, room, distance, 5, snr_db=snr_db)]
            report(f"{distance} m, {snr_db} dB", distance, results)
    for label, responses in measured():
        distance = float(label["distance_m"])
        report(label["file"], distance, list(trials(rng, responses, distance, 100)))


if __name__ == "__main__":
    main()

"""Measures the path from a robot's speaker to its own microphone."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple

from lingodroids.dtmf.arrival import Arrival, Miss, first_arrival
from lingodroids.dtmf.beeps import BEEP_S, beep
from lingodroids.dtmf.tones import TONE_AMPLITUDE
from lingodroids.errors import UserError
from lingodroids.geometry import Floats
from lingodroids.onboard.hearing import Audio, joined
from lingodroids.onboard.sound_card import SoundCard

POLL_S = 0.01
LONGEST_LATENCY_S = 0.5
QUIET_S = 0.3
FIRST_VOLUME, STEP, TRIES = 0.1, 3.2, 5
TARGET_PEAK = 0.7  # of the microphone's scale, which leaves room for echoes
PROBES = 3
MAX_GLITCHES = 3  # in a row


class OwnPath(NamedTuple):
    volume: float
    peak: float  # of the microphone's scale, at that volume
    latency_s: float  # the longest
    over_noise_db: float


def measure(card: SoundCard) -> OwnPath:
    noise = _record(card, QUIET_S).samples
    volume = _find_volume(card)
    arrivals = [_probe(card, volume, number) for number in range(PROBES)]
    clear = [arrival for arrival in arrivals if isinstance(arrival, Arrival)]
    if len(clear) < PROBES:
        raise UserError("The robot heard only some of its own beeps. Quieten the room.")
    noise_db = 10 * math.log10(2 * noise.var() + 1e-12)
    return OwnPath(
        volume,
        max(map(_peak, clear)),
        max(arrival.time for arrival in clear),
        min(arrival.loudness_db for arrival in clear) - noise_db,
    )


def _find_volume(card: SoundCard) -> float:
    """From soft to loud, to spare ears and speakers."""
    volume = FIRST_VOLUME
    for number in range(PROBES, PROBES + TRIES):
        match _probe(card, volume, number):
            case Arrival() as arrival:
                return min(float(f"{volume * TARGET_PEAK / _peak(arrival):.2g}"), 1.0)
            case Miss.CLIPPED:
                volume /= STEP
            case _:
                volume = min(volume * STEP, 1.0)
    if volume < FIRST_VOLUME:
        raise UserError("The softest beep overloads the microphone. Turn its gain down.")
    raise UserError(
        "The robot cannot hear its own beep. Check --microphone and --speaker, unmute both, "
        "and turn off any echo cancellation."
    )


def _peak(arrival: Arrival) -> float:
    return 2 * TONE_AMPLITUDE * arrival.level


def _probe(card: SoundCard, volume: float, number: int) -> Arrival | Miss:
    """The arrival, timed from when the beep was played, with a level that includes the volume."""
    sound = beep(0, number)
    audio = _record(card, BEEP_S + LONGEST_LATENCY_S, sound * volume)
    arrival = first_arrival(audio.samples, sound)
    return (
        arrival if isinstance(arrival, Miss) else arrival._replace(time=audio.time + arrival.time)
    )


def _record(card: SoundCard, seconds: float, sound: Floats | None = None) -> Audio:
    """An unbroken recording, timed from when the sound was played."""
    for _ in range(MAX_GLITCHES):
        stream = _blocks(card)
        next(stream)  # what has gathered since the last recording
        start = time.monotonic()
        if sound is not None:
            card.play(sound)
        blocks = [next(stream)]
        while blocks[-1].time < start + seconds:
            blocks.append(next(stream))
        if audio := joined(blocks):
            return audio._replace(time=audio.time - start)
    raise UserError("The sound device keeps losing samples. Close other programs, or change rate.")


def _blocks(card: SoundCard) -> Iterator[Audio]:
    while True:
        if audio := card.read():
            yield audio
        elif card.problem:
            raise UserError(card.problem)
        time.sleep(POLL_S)

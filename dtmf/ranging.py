"""Two-way ranging with no shared clock (BeepBeep: Peng et al., 2007).

Each robot beeps in turn, and times both beeps in one unbroken recording. Playback latencies and
clock offsets are the same in both robots' intervals, which differ only by the flight there and
back.
"""

import math
from typing import NamedTuple

from lingodroids.dtmf.arrival import Arrival

SPEED_OF_SOUND = 343.0  # in air at 20 °C
# A direct path's level over what 1/r predicts. The floor's echo moves it a few dB either way, and
# the lightest door takes 20 dB.
DIRECT_LEVELS = (0.4, 2.5)


class Observation(NamedTuple):
    """Both beeps at one robot's microphone, timed from the start of its recording."""

    own: Arrival
    other: Arrival


def direct_distance(one: Observation, two: Observation, spacing_m: float) -> float | None:
    """The distance between two robots, or None unless the sound went straight between them.

    `spacing_m` is from a robot's speaker to its own microphone.
    """
    there_and_back = one.other.time - one.own.time + two.other.time - two.own.time
    distance = SPEED_OF_SOUND * there_and_back / 2 + spacing_m
    # Each speaker's and each microphone's gain is once above the line and once below it.
    level = math.sqrt(one.other.level * two.other.level / (one.own.level * two.own.level))
    weakest, strongest = DIRECT_LEVELS
    return distance if weakest <= level * distance / spacing_m <= strongest else None

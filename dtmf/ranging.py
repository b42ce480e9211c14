"""Two-way ranging with no shared clock (BeepBeep: Peng et al., 2007).

Each robot beeps in turn, and times both beeps in one unbroken recording. Playback latencies and
clock offsets are the same in both robots' intervals, which differ only by the flight there and
back.
"""

import math
from typing import NamedTuple

from lingodroids.dtmf.arrival import Arrival

SPEED_OF_SOUND = 343.0  # in air at 20 °C
# From the level that 1/r predicts. The floor's echo moves a direct path a few dB either way, and
# the lightest door takes 20 dB.
DIRECT_WITHIN_DB = 8.0


class Observation(NamedTuple):
    """Both beeps at one robot's microphone, timed from the start of its recording."""

    own: Arrival
    other: Arrival


class Path(NamedTuple):
    """The first path between two robots, beside that from a robot to its own microphone."""

    extra_m: float
    gain_db: float

    def excess_db(self, distance_m: float, spacing_m: float) -> float:
        """How much louder it is than a straight, open path of this length."""
        return self.gain_db + 20 * math.log10(max(distance_m, 1e-6) / spacing_m)


def path_between(one: Observation, two: Observation) -> Path:
    there_and_back = one.other.time - one.own.time + two.other.time - two.own.time
    # Each speaker's and each microphone's gain is once above the line and once below it.
    gains = one.other.level * two.other.level / (one.own.level * two.own.level)
    return Path(SPEED_OF_SOUND * there_and_back / 2, 10 * math.log10(gains))

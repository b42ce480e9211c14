import pytest

from lingodroids.dtmf.arrival import Arrival
from lingodroids.dtmf.ranging import Observation
from lingodroids.onboard.earshot import HearingSettings, distance, read


def observations(distance, path_gain=1.0):
    """Two robots whose clocks, speakers and microphones all differ."""
    beeps = [(0.07, 3.0), (0.66, 0.4)]  # when, how loud
    microphones = [(5.0, 0.2), (-2.0, 1.7)]  # clock offset, gain
    return [
        Observation(
            *(
                Arrival(offset + time + metres / 343, gain * volume * share / metres, 0.0)
                for (time, volume), metres, share in ((own, 0.1, 1), (other, distance, path_gain))
            )
        )
        for (offset, gain), own, other in zip(microphones, beeps, beeps[::-1], strict=True)
    ]


def test_clocks_and_gains_cancel():
    assert distance(read(*observations(1.3)), HearingSettings()) == pytest.approx(1.3)


@pytest.mark.parametrize("path_gain", [0.1, 10], ids=["muffled", "too loud"])
def test_a_level_that_belies_the_distance_gives_no_range(path_gain):
    assert distance(read(*observations(1.3, path_gain)), HearingSettings()) is None


def test_the_offsets_correct_the_range_and_the_level():
    settings = HearingSettings(range_offset_m=-0.2, level_offset_db=-20)
    assert distance(read(*observations(1.3, 0.1)), settings) == pytest.approx(1.1)


def test_loudness_needs_no_word_from_the_partner():
    reading = read(observations(1.3)[0], None)
    assert distance(reading, HearingSettings()) is None
    assert distance(reading, HearingSettings(decide_by="loudness", loudness_db=-3)) == 0.75

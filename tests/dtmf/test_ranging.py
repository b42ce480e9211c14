import pytest

from lingodroids.dtmf.arrival import Arrival
from lingodroids.dtmf.ranging import Observation, direct_distance


def observations(distance, path_gain=1.0):
    """Two robots whose clocks, speakers and microphones all differ."""
    beeps = [(0.07, 3.0), (0.66, 0.4)]  # when, how loud
    microphones = [(5.0, 0.2), (-2.0, 1.7)]  # clock offset, gain
    return [
        Observation(
            *(
                Arrival(offset + time + metres / 343, gain * volume * share / metres)
                for (time, volume), metres, share in ((own, 0.1, 1), (other, distance, path_gain))
            )
        )
        for (offset, gain), own, other in zip(microphones, beeps, beeps[::-1], strict=True)
    ]


def test_clocks_and_gains_cancel():
    assert direct_distance(*observations(1.3), 0.1) == pytest.approx(1.3)


@pytest.mark.parametrize("path_gain", [0.1, 10], ids=["muffled", "too loud"])
def test_a_level_that_belies_the_distance_gives_no_range(path_gain):
    assert direct_distance(*observations(1.3, path_gain), 0.1) is None

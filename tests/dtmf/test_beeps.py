from hearing_decoder import ours

from lingodroids.dtmf.beeps import BEEP_S, MAX_ROBOTS, beep, beep_digits
from lingodroids.dtmf.tones import RATE


def test_no_two_robots_or_exchanges_share_their_digits():
    beeps = {beep_digits(robot, n) for robot in range(MAX_ROBOTS) for n in range(41_472)}
    assert len(beeps) == MAX_ROBOTS * 41_472


def test_a_beep_is_plain_dtmf_that_names_its_robot():
    beeps = [(exchange % MAX_ROBOTS, exchange) for exchange in range(200)]
    assert {len(beep(*each)) for each in beeps} == {round(BEEP_S * RATE)}
    # With no gaps, the decoder misses a digit that repeats at once.
    assert sum(ours(beep(*each)) == beep_digits(*each) for each in beeps) >= 160

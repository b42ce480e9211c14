import numpy as np
import pytest
from hearing_rooms import Robots, Room
from msgspec.structs import replace

from lingodroids.dtmf.ranging import SPEED_OF_SOUND
from lingodroids.dtmf.tones import RATE
from lingodroids.errors import UserError
from lingodroids.onboard.calibration import allowing_for, fitted
from lingodroids.onboard.earshot import HearingSettings, Reading, distance


def readings(metres, count=3):
    """In the open, from robots whose own sound goes 30 cm round a case that takes 12 dB more."""

    def path(length, gain):
        return gain / length * np.sinc(np.arange(200) - 50 - length / SPEED_OF_SOUND * RATE)

    paths = {(s, m): path(0.3, 0.25) if s == m else path(metres, 1) for s in "ab" for m in "ab"}
    robots = Robots(Room(np.random.default_rng(0), paths, snr_db=40))
    return [robots.exchange()[0].reading for _ in range(count)]


def test_calibration_makes_odd_robots_range_and_judge_loudness_rightly():
    settings = fitted({metres: readings(metres) for metres in (1.0, 1.5, 2.0)}, HearingSettings())
    assert settings.range_offset_m == pytest.approx(0.2, abs=0.02)
    for metres in (0.8, 1.25, 1.75, 2.5):
        [reading] = readings(metres, 1)
        assert distance(reading, HearingSettings()) is None
        assert distance(reading, settings) == pytest.approx(metres, abs=0.02)
        by_loudness = distance(reading, replace(settings, decide_by="loudness"))
        assert (by_loudness < 1.5) == (metres < 1.5)


def test_robots_that_were_not_moved_are_not_calibrated():
    with pytest.raises(UserError, match=r"follow the tape: 0.8\d m at 1 m"):
        fitted(dict.fromkeys((1.0, 1.5, 2.0), readings(1.02)), HearingSettings())


def test_a_distance_with_few_clear_exchanges_is_named():
    with pytest.raises(UserError, match="At 2 m, only 1 of 3"):
        fitted({2.0: [*readings(2.0, 1), Reading(), Reading(-20.0)]}, HearingSettings())


def test_a_slow_device_lengthens_the_slots_and_the_timeout():
    assert allowing_for(0.1, HearingSettings()) == HearingSettings()
    assert allowing_for(0.25, HearingSettings()) == HearingSettings(
        max_latency_s=0.25, timeout_s=2.2
    )

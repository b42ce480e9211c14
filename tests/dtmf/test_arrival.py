import numpy as np
import pytest

from lingodroids.dtmf.arrival import Arrival, Miss, first_arrival
from lingodroids.dtmf.beeps import beep
from lingodroids.dtmf.tones import RATE, TONE_AMPLITUDE

BEEP = beep(0, 1)
SLOT = 4800


def recording(*paths, sound=BEEP):
    samples = np.zeros(SLOT)
    for delay, gain in paths:
        samples[delay : delay + len(sound)] += gain * sound
    return samples


def test_the_first_path_is_found_before_a_louder_echo():
    arrival = first_arrival(recording((800, 0.2), (860, 0.3)), BEEP)
    assert arrival.time == pytest.approx(800 / RATE - 0.0005, abs=0.0002)
    assert arrival.level == pytest.approx(0.2, rel=0.15)


@pytest.mark.parametrize("delay", [0, 3, 100, SLOT - len(BEEP) - 4])
def test_a_beep_is_timed_alike_anywhere_in_the_recording(delay):
    middle, arrival = (first_arrival(recording((at, 0.1)), BEEP) for at in (800, delay))
    assert arrival.time - middle.time == pytest.approx((delay - 800) / RATE, abs=0.00005)
    assert arrival.loudness_db == pytest.approx(20 * np.log10(0.1 * TONE_AMPLITUDE) + 3, abs=0.1)


def test_silence_noise_and_a_short_recording_hold_no_beep():
    assert first_arrival(recording(), BEEP) is Miss.UNCLEAR
    assert first_arrival(BEEP[:1000], BEEP) is Miss.UNCLEAR
    rng = np.random.default_rng(0)
    assert {first_arrival(rng.normal(0, 0.1, SLOT), BEEP) for _ in range(200)} == {Miss.UNCLEAR}


@pytest.mark.parametrize("gain", [1.5, 3.0, 6.0])
def test_a_clipped_beep_keeps_its_level(gain):
    arrival = first_arrival(recording((800, gain)).clip(-1, 1), BEEP)
    assert 20 * np.log10(arrival.level / gain) == pytest.approx(0, abs=2)


def test_a_beep_clipped_flat_has_no_level_to_trust():
    assert first_arrival(recording((800, 50.0)).clip(-1, 1), BEEP) is Miss.CLIPPED


def test_another_beep_is_a_collision_and_no_arrival():
    results = [first_arrival(recording((800, 0.2), sound=beep(1, n)), BEEP) for n in range(500)]
    assert not any(isinstance(result, Arrival) for result in results)
    assert results.count(Miss.COLLIDED) > 490


def test_speech_and_music_are_never_a_robot(talk):
    slots = talk[: len(talk) // SLOT * SLOT].reshape(-1, SLOT)
    results = (first_arrival(slot, beep(0, n // 100)) for n, slot in enumerate(slots))
    assert not any(isinstance(result, Arrival) for result in results)

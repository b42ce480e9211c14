import csv

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

from lingodroids.dtmf.arrival import first_arrival
from lingodroids.dtmf.ranging import SPEED_OF_SOUND
from lingodroids.dtmf.tones import RATE, beep_digits, encode

BEEP = encode(beep_digits(0, 1))


def recording(*paths, beep=BEEP):
    samples = np.zeros(4800)
    for delay, gain in paths:
        samples[delay : delay + len(beep)] += gain * beep
    return samples


def test_the_first_path_is_found_before_a_louder_echo():
    arrival = first_arrival(recording((800, 0.2), (860, 0.3)), BEEP)
    assert arrival.time == pytest.approx(800 / RATE - 0.0005, abs=0.0002)
    assert arrival.level == pytest.approx(0.2, rel=0.15)


def test_silence_noise_and_a_short_recording_hold_no_beep():
    assert first_arrival(recording(), BEEP) is None
    assert first_arrival(BEEP[:1000], BEEP) is None
    rng = np.random.default_rng(0)
    assert not any(first_arrival(rng.normal(0, 0.1, 4800), BEEP) for _ in range(200))


def test_a_badly_clipped_beep_has_no_level_to_trust():
    assert first_arrival(recording((800, 1.5)).clip(-1, 1), BEEP)
    assert first_arrival(recording((800, 5.0)).clip(-1, 1), BEEP) is None


def test_arrivals_in_measured_rooms_give_the_stated_distances(shared):
    rooms = shared / "audio" / "rooms"
    labels = list(csv.DictReader((rooms / "labels.csv").read_text().splitlines()))
    assert len(labels) == 9
    for label in labels:
        rate, response = wavfile.read(rooms / label["file"])
        response = signal.resample_poly(np.pad(response / 2**31, (rate // 20, 0)), RATE, rate)
        for exchange in range(20):
            beep = encode(beep_digits(exchange % 2, exchange))
            wet = signal.fftconvolve(beep, response)[:4800]
            dry = first_arrival(recording((RATE // 20, 1.0), beep=beep), beep)
            flight = first_arrival(wet / abs(wet).max() / 2, beep).time - dry.time
            stated = float(label["distance_m"])
            assert flight * SPEED_OF_SOUND == pytest.approx(stated, abs=0.2), label["file"]

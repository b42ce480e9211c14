import math

import numpy as np
import pytest

from lingodroids.sim.radio import Radio, RadioSettings


def test_the_default_radio_is_as_unkind_as_office_wifi():
    radio, count = Radio(RadioSettings(), np.random.default_rng(0)), 20_000
    for number in range(count):
        radio.send(0, "ann", number.to_bytes(2))
    prompt, late = radio.arrivals(0.1, "ann"), radio.arrivals(math.inf, "ann")
    distinct = len(set(prompt + late))
    assert 1 - distinct / count == pytest.approx(0.05, abs=0.005)
    assert len(prompt + late) / distinct - 1 == pytest.approx(0.01, abs=0.003)
    assert len(late) / count == pytest.approx(0.01, abs=0.003)
    assert prompt != sorted(prompt)


def test_a_steady_radio_delivers_once_in_order_to_the_addressee_after_the_delay():
    steady = RadioSettings(loss=0, duplicates=0, median_delay=0.5, delay_spread=0)
    radio = Radio(steady, np.random.default_rng(0))
    radio.send(1, "ann", b"one")
    radio.send(1, "ann", b"another")
    assert radio.arrivals(1.49, "ann") == radio.arrivals(2, "bob") == []
    assert radio.arrivals(1.5, "ann") == [b"one", b"another"]
    assert radio.arrivals(2, "ann") == []

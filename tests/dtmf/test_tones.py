import numpy as np
import pytest

from lingodroids.dtmf.tones import RATE, encode


@pytest.mark.parametrize(
    "digit, low, high", [("1", 697, 1209), ("6", 770, 1477), ("C", 852, 1633), ("0", 941, 1336)]
)
def test_a_digit_is_its_two_telephone_tones(digit, low, high):
    spectrum = abs(np.fft.rfft(encode(digit), RATE))
    peaks = spectrum[:1100].argmax(), 1100 + spectrum[1100:].argmax()
    assert peaks == pytest.approx((low, high), abs=2)

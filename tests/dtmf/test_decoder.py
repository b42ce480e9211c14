import hearing_signals as signals
import numpy as np
import pytest
from hearing_decoder import conditions, mistakes, ours
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.dtmf.decoder import Decoder, Digit, decode, merge
from lingodroids.dtmf.tones import KEYS, RATE, encode
from lingodroids.errors import UserError

RATES = [4000, 8000, 11_025, 16_000, 22_050, 32_000, 44_100, 48_000, 96_000, 192_000]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@given(
    st.text(KEYS, min_size=1), st.sampled_from(RATES), st.floats(0.04, 0.3), st.floats(0.04, 0.3)
)
def test_what_is_encoded_is_decoded_on_time(keys, rate, tone_s, gap_s):
    digits = list(decode([encode(keys, rate, tone_s, gap_s)], rate))
    assert "".join(key for key, _ in digits) == keys
    starts = np.arange(len(keys)) * (tone_s + gap_s)
    assert [time for _, time in digits] == pytest.approx(starts, abs=0.025)


@given(st.integers(0, 1 << 30), st.sampled_from(RATES[:7]), st.integers(1, 3000))
def test_blocks_of_any_size_give_the_same_digits(seed, rate, cuts):
    rng = np.random.default_rng(seed)
    samples = signals.dial(rng, signals.random_keys(rng, 12), rate=rate)
    samples = signals.in_noise(rng, samples, -5 - 10 * np.log10(rate / RATE))
    blocks = np.split(samples, np.sort(rng.integers(len(samples), size=cuts)))
    assert list(decode(blocks, rate)) == list(decode([samples], rate)) != []


def test_a_held_key_is_given_while_it_still_sounds():
    assert Decoder(RATE).feed(encode("5", tone_s=0.1)) == [Digit("5", pytest.approx(0, abs=0.02))]


def test_recordings_made_through_the_air_are_exactly_right(shared):
    recordings = list(signals.labelled(shared / "audio" / "recordings"))
    assert len(recordings) == 20
    for label, samples, rate in recordings:
        for start in range(0, rate // 100, rate // 800):
            assert ours(samples[start:], rate) == label["digits"], label["file"]


def test_keys_survive_what_air_does(shared, talk, rng):
    hardest = {"Talk, 0 dB": 0.96, "White noise, -5 dB": 0.98}
    hardest |= {"Measured rooms, 50 ms on and off": 0.94, "Measured rooms, 100 ms on and off": 0.98}
    for title, sound, count in conditions(rng, talk):
        dialled = [signals.random_keys(rng, count) for _ in range(600 // count)]
        wrong = sum(mistakes(keys, ours(sound(keys))) for keys in dialled)
        assert 1 - wrong / 600 >= hardest.get(title, 0.99), title


def test_speech_and_music_give_at_most_one_digit_an_hour(talk):
    for start in (0, 27, 53):
        assert len(ours(talk[start:])) <= len(talk) / RATE / 3600


def test_silence_noise_and_a_lone_tone_are_no_digits(rng):
    tone = np.sin(2 * np.pi * 770 * np.arange(RATE) / RATE)
    assert ours(np.zeros(RATE)) == ours(tone) == ours(rng.standard_normal(600 * RATE)) == ""


@pytest.mark.parametrize("manner", [{"tone_s": 0.02}, {"detuning": 0.035}, {"detuning": -0.035}])
def test_what_a_telephone_must_refuse_is_refused(rng, manner):
    assert ours(signals.in_noise(rng, signals.dial(rng, KEYS * 4, **manner), 30)) == ""


def test_a_click_or_a_bounce_does_not_repeat_a_key(rng):
    for key in KEYS:
        assert ours(signals.dial(rng, key * 3, tone_s=0.2, gap_s=0.005)) == key
        bounce = encode(key, tone_s=0.035, gap_s=0.02)
        assert ours(np.concatenate([bounce, encode(key, tone_s=0.2)])) == key


def test_a_press_on_two_channels_counts_once():
    left, right = [Digit("1", 0.1), Digit("1", 0.18)], [Digit("1", 0.12), Digit("2", 0.11)]
    assert merge(left + right) == [Digit("1", 0.1), Digit("2", 0.11), Digit("1", 0.18)]


@pytest.mark.parametrize("rate", [0, 3000, 1e9, float("nan")])
def test_a_rate_that_cannot_carry_the_tones_is_refused(rate):
    with pytest.raises(UserError, match="samples a second"):
        Decoder(rate)

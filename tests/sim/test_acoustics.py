import numpy as np
import pytest

from lingodroids.sim.acoustics import Air, SoundSettings

TONE = np.sin(np.arange(8000) * 2 * np.pi * 1500 / 8000).astype(np.float32)


def record(sound=None, seed=0, speed=0.0, **settings):
    """A second of blocks at each microphone, while b drives straight at a."""
    air = Air(
        SoundSettings(**settings), "ab", seed, lambda a, b: (0, 0), lambda p: np.zeros((0, 2))
    )
    blocks = []
    for tick in range(11):
        now = tick / 10
        positions = {"a": (0.0, 0.0), "b": (1.0 - speed * now, 0.0)}
        blocks.append(air.listen(now, positions, {"a": 0.0, "b": speed}))
        if tick == 0 and sound is not None:
            air.play("a", now, sound)
    return {name: [block[name] for block in blocks[1:]] for name in "ab"}


def joined(blocks):
    return np.concatenate([audio.samples for audio in blocks])


def test_each_microphone_keeps_an_unbroken_count_of_its_own():
    heard = record()
    assert (
        {*np.diff([audio.index for audio in heard["a"]])} == {len(heard["a"][0].samples)} == {800}
    )
    assert heard["a"][0].index != heard["b"][0].index


def test_the_seed_fixes_the_samples():
    one, again, other = (joined(record(TONE, seed)["b"]) for seed in (1, 1, 2))
    assert np.array_equal(one, again) and not np.array_equal(one, other)


def test_motors_are_fifteen_decibels_over_the_office_at_full_speed():
    still, driving = (joined(record(speed=speed)["b"]).std() for speed in (0.0, 0.4))
    assert 20 * np.log10(driving / still) == pytest.approx(15, abs=1)


def test_playback_latency_varies():
    onsets = [np.argmax(joined(record(TONE, seed)["a"]) > 0.1) / 8000 for seed in range(10)]
    assert min(onsets) >= 0.04 and np.ptp(onsets) > 0.02


def test_a_loud_speaker_clips():
    assert abs(joined(record(TONE, speaker_db=95.0)["a"])).max() == 1


def test_driving_at_a_tone_raises_its_pitch():
    spectrum = abs(np.fft.rfft(joined(record(TONE, speed=0.4)["b"]), 80_000))
    assert spectrum.argmax() / 10 == pytest.approx(1500 * (1 + 0.4 / 343), abs=0.3)

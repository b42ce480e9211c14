import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.dtmf.arrival import first_arrival
from lingodroids.dtmf.beeps import beep
from lingodroids.onboard.hearing import joined
from lingodroids.onboard.sound_stream import AudioSettings, SoundStream

BEEP = beep(0, 1)


def looped(stream, reads, gain=1.0):
    """What the stream hears of a beep, with the speaker wired to the microphone."""
    stream.play(BEEP)
    block, heard = np.zeros(stream.block, np.float32), []
    for n in range(30):
        block = (gain * stream.exchange((n + 1) / 50, block, False)).clip(-1, 1)
        if n in reads or n == 29:
            heard.append(stream.read())
    return joined(heard)


@given(st.sampled_from([8000, 16_000, 32_000, 48_000, 96_000]), st.sets(st.integers(0, 29)))
def test_a_beep_comes_back_whole_at_any_rate_however_often_it_is_read(rate, reads):
    audio = looped(SoundStream(AudioSettings(rate=rate, volume=0.5)), reads)
    arrival = first_arrival(audio.samples, BEEP)
    assert (audio.time, len(audio.samples)) == (0, 4800)
    assert arrival.time == pytest.approx(0.0205, abs=0.0002)  # a block, the filter and the edge
    assert arrival.level == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize("gain", [2, 4])
def test_a_beep_clipped_by_the_device_keeps_its_level(gain):
    arrival = first_arrival(looped(SoundStream(AudioSettings()), (), gain).samples, BEEP)
    assert 20 * np.log10(arrival.level / gain) == pytest.approx(0, abs=3)


@pytest.mark.parametrize("fault", ["overflow", "unplugged", "late", "unread"])
def test_lost_samples_break_the_count(fault):
    stream = SoundStream(AudioSettings())
    silence = np.zeros(stream.block, np.float32)
    stream.exchange(0.0, silence, False)
    before = stream.read()
    stream.exchange(0.0, silence, False)
    if fault == "unplugged":
        stream.interrupt()
    for _ in range(1000 if fault == "unread" else 1):
        stream.exchange(0.07 if fault == "late" else 0.0, silence, fault == "overflow")
    after = stream.read()
    assert joined([before, after]) is None
    assert len(after.samples) == (40_000 if fault == "unread" else 160)
    assert stream.read() is None


def test_a_glitch_calls_for_a_restart_unless_the_device_has_just_started():
    stream = SoundStream(AudioSettings())
    for start in (0, 100):
        for n in range(40):
            stream.exchange(start + n / 50, np.zeros(stream.block), glitch=n in (0, 1, 35))
            assert stream.needs_restart == (n >= 35)
        stream.interrupt()


def test_a_beep_is_not_played_late_after_the_device_returns():
    stream = SoundStream(AudioSettings())
    stream.play(BEEP)
    stream.interrupt()
    assert not stream.exchange(0.0, np.zeros(stream.block), False).any()

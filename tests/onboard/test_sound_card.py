import ctypes
import sys
import time

import pytest
from hearing_decoder import ours

from lingodroids.dtmf.tones import encode
from lingodroids.errors import UserError
from lingodroids.onboard.hearing import joined
from lingodroids.onboard.sound_card import SoundCard, choose
from lingodroids.onboard.sound_stream import AudioSettings

DEVICES = {"USB Audio (hw:1,0)": 3, "USB Camera (hw:2,0)": 4, "sysdefault": 5, "default": 6}


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def round_trip(card, keys):
    """The keys that come back, from the first try that a busy machine leaves unbroken."""

    def unbroken():
        blocks = [wait_for(card.read)]
        card.play(encode(keys, tone_s=0.05, gap_s=0.05))
        while sum(len(block.samples) for block in blocks[1:]) < 6400:
            blocks.append(wait_for(card.read))
        return joined(blocks)

    return ours(wait_for(unbroken).samples)


def test_the_card_hears_its_keys_before_and_after_the_device_drops_out(sound_server):
    with SoundCard(AudioSettings(microphone="ROB", speaker="robot")) as card:
        assert round_trip(card, "12#D") == "12#D"
        before = wait_for(card.read)
        sound_server.stop()
        wait_for(lambda: not card.read() and card.problem)
        sound_server.start()
        after = wait_for(card.read)
        assert after.index > before.index and joined([before, after]) is None
        assert round_trip(card, "A09*") == "A09*"
        assert not card.problem


def test_a_frozen_process_breaks_the_count_and_leaves_no_lasting_delay(sound_server):
    with SoundCard(AudioSettings()) as card:
        assert round_trip(card, "1") == "1"
        blocks = [wait_for(card.read)]
        ctypes.PyDLL(None).usleep(900_000)  # holds the interpreter's lock, as a long kernel does
        blocks += [wait_for(card.read) for _ in range(5)]
        assert joined(blocks) is None
        assert round_trip(card, "2345") == "2345"


@pytest.mark.parametrize("wanted, index", [("", None), ("usb audio", 3), ("default", 6)])
def test_a_device_is_chosen_by_name(wanted, index):
    assert choose("speaker", wanted, DEVICES) == index


@pytest.mark.parametrize(
    "wanted, devices, message",
    [
        ("USB", DEVICES, r"More than one speaker.*'USB Camera \(hw:2,0\)'\.$"),
        ("HDMI", DEVICES, "No speaker.*'sysdefault'"),
        ("", {}, "Plug one in"),
    ],
)
def test_a_name_that_picks_no_one_device_lists_the_choices(wanted, devices, message):
    with pytest.raises(UserError, match=message):
        choose("speaker", wanted, devices)


def test_without_pyaudio_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyaudio", None)
    with pytest.raises(UserError, match=r"\[robot\]"):
        SoundCard(AudioSettings())

from functools import partial
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.onboard import arcos_codec, lms200_codec
from lingodroids.onboard.deframer import Deframer

pytestmark = pytest.mark.parametrize(
    ("framing", "frame"),
    [
        (arcos_codec.FRAMING, arcos_codec.frame),
        (lms200_codec.FRAMING, partial(lms200_codec.telegram, lms200_codec.TO_HOST)),
    ],
    ids=["arcos", "lms200"],
)
payloads = st.lists(st.binary(min_size=1, max_size=253), max_size=4)


@given(sent=payloads, cuts=st.lists(st.integers(0, 300)))
def test_any_split_gives_the_same_payloads(framing, frame, sent, cuts):
    stream, deframer = b"".join(map(frame, sent)), Deframer(framing)
    pieces = [stream[a:b] for a, b in pairwise([0, *sorted(cuts), None])]
    assert [payload for piece in pieces for payload in deframer.payloads(0, piece)] == sent


@given(sent=payloads, noise=st.binary(max_size=30), kept=st.integers(0, 6))
def test_noise_and_broken_frames_lose_no_whole_frame(framing, frame, sent, noise, kept):
    rubbish = noise + frame(b"a frame cut short")[:kept] + b"\x01"
    stream = b"".join(rubbish + frame(payload) for payload in sent) + b"\x55" * 1100
    assert Deframer(framing).payloads(0, stream) == sent


def test_every_flipped_bit_is_caught(framing, frame):
    whole = frame(b"seven b")
    for bit in range(8 * len(whole)):
        damaged = (int.from_bytes(whole) ^ 1 << bit).to_bytes(len(whole))
        assert Deframer(framing).payloads(0, damaged) == []


def test_a_frame_survives_one_tick_but_not_a_long_gap(framing, frame):
    deframer, long = Deframer(framing), frame(bytes(200))
    assert deframer.payloads(0.0, long[:9]) == []
    assert deframer.payloads(0.1, long[9:] + long[:9]) == [bytes(200)]
    assert deframer.payloads(1.0, frame(b"next")) == [b"next"]

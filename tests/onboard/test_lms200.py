"""The laser's codec and driver, against the manual's telegrams and a recorded scan."""

import contextlib
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.errors import UserError
from lingodroids.onboard import lms200_codec as lms
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.lms200 import LmsDriver

FACTORY = lms.RangeFormat(bits=13, unit=1)


def trace(shared, name):
    lines = (shared / "pioneer/traces" / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def reply(data, status=0x10):
    return lms.telegram(lms.TO_HOST, data + bytes([status]))


def start(driver, mode=0):
    """Answer the start-up, and return the driver's requests."""
    config = b"\xf4" + bytes([0, 0, 70, 0, 0, mode, 1]).ljust(34, b"\0")
    requests = []
    for answer in (b"\xb1", b"\xa0\0", b"\xa0\0", config, b"\xbb\1\xb4\0\x64\0", b"\xa0\0"):
        requests.append(driver.transmit(0))
        driver.receive(0, b"\x06" + reply(answer))
    return requests


def test_every_published_telegram_is_read_and_rebuilt(shared):
    records = trace(shared, "lms200_manual") + trace(shared, "lms200_aria_startup")
    assert len(records) == 25
    for record in records:
        data = bytes.fromhex(record["hex"])
        (payload,) = Deframer(lms.FRAMING).payloads(0, data)
        assert lms.telegram(data[1], payload) == data


def test_the_driver_sends_the_manuals_bytes(shared):
    manual = {record["hex"]: record["what"] for record in trace(shared, "lms200_manual")}
    driver = LmsDriver()
    assert [manual[data.hex()] for data in [*start(driver), *driver.farewell]] == [
        "status request",
        "stop stream",
        "38400 baud",
        "read configuration",
        "180 deg, 1 deg",
        "start stream",
        "stop stream",
        "9600 baud",
    ]


def test_the_recorded_scan_decodes(shared):
    (record,) = [record for record in trace(shared, "physical") if record["id"] == "lms2xx-scan"]
    (payload,) = Deframer(lms.FRAMING).payloads(0, bytes.fromhex(record["hex"]))
    assert lms.decode_scan(payload, FACTORY) * 1000 == pytest.approx(record["decoded"]["ranges"])


@given(
    st.lists(st.floats(0, 8.1) | st.sampled_from([400, math.inf]), max_size=361),
    st.builds(lms.RangeFormat, st.integers(13, 15), st.integers(0, 1)),
)
def test_a_scan_round_trips_to_half_a_unit(ranges, form):
    decoded = lms.decode_scan(lms.encode_scan(np.array(ranges), form) + b"\x10", form)
    expected = [metres if metres < 400 else math.inf for metres in ranges]
    assert decoded == pytest.approx(expected, abs=0.00051 if form.unit else 0.0051)


def test_the_error_codes_begin_at_1ff7():
    payload = b"\xb0\x02\x40" + b"\xf6\x1f\xf7\x1f" + b"\x10"
    assert list(lms.decode_scan(payload, FACTORY)) == [8.182, math.inf]


@given(st.integers(1, 365))
def test_a_scan_cut_short_is_dropped(length):
    assert lms.decode_scan(lms.encode_scan(np.ones(181), FACTORY)[:length], FACTORY) is None


@pytest.mark.parametrize(
    ("readings", "status", "kept"), [(181, 0x92, 1), (181, 0x13, 0), (181, 0x14, 0), (361, 0x10, 0)]
)
def test_only_healthy_scans_of_the_size_asked_for_are_kept(readings, status, kept):
    driver = LmsDriver()
    start(driver)
    scan = reply(lms.encode_scan(np.ones(readings), FACTORY), status)
    assert len(driver.receive(0, scan)) == kept


def test_a_stored_mode_that_gives_no_ranges_is_refused():
    with pytest.raises(UserError, match="mode 13"):
        start(LmsDriver(), mode=13)


telegrams = st.builds(
    lambda start, rest: reply(start + rest),
    st.sampled_from([b"", b"\xa0\0", b"\xbb\1", b"\xf4", b"\xb0", b"\xb0\xb5\x40" + bytes(360)]),
    st.binary(),
)


@given(st.booleans(), st.lists(st.tuples(st.floats(0, 2), telegrams | st.binary())))
def test_no_stream_breaks_the_driver(started, arrivals):
    driver, now = LmsDriver(), 0.0
    if started:
        start(driver)
    with contextlib.suppress(UserError):  # a stored mode that gives no ranges
        for pause, data in arrivals:
            now += pause
            driver.transmit(now)
            for scan in driver.receive(now, data):
                assert len(scan.ranges) == 181 and scan.ranges.min() >= 0

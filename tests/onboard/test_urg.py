"""The URG's codec and driver, against replies from hardware."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.onboard import urg_codec as scip
from lingodroids.onboard.urg import UrgDriver

URG_04LX, UTM_30LX = scip.Parameters(), scip.Parameters(23, 60000, 1440, 0, 1080, 540, 2400)


@pytest.fixture(scope="module")
def physical(shared):
    lines = (shared / "pioneer/traces/physical.jsonl").read_text().splitlines()
    return {record["id"]: record for record in map(json.loads, lines)}


def start(driver, laser=URG_04LX):
    """Answer the start-up, and return the driver's requests."""
    requests = []
    while request := driver.transmit(0).strip():
        requests.append(request)
        lines = scip.encode_parameters(laser) if request == b"PP" else []
        driver.receive(0, scip.encode_reply(request, b"00", *lines))
    return requests


def scan(request, mm):
    return scip.encode_reply(request, b"99", *scip.encode_scan(0, np.array(mm)))


def test_the_recorded_scan_decodes_and_is_rebuilt(physical):
    record = physical["urg-gd-scan"]
    reply, echo = bytes.fromhex(record["hex"]), b"GD0044072501"
    _, *lines = scip.lines_after(echo, reply.removesuffix(scip.END))
    mm = scip.decode_scan(lines, 682)
    assert list(mm) == record["decoded"]["ranges"]
    stamp = sum(digit - 48 << 6 * place for place, digit in enumerate(lines[0][3::-1]))
    assert scip.encode_reply(echo, b"00", *scip.encode_scan(stamp, mm)) == reply


def test_the_recorded_parameters_decode(physical):
    lines = [line.encode() for line in physical["urg-info-lines"]["lines"]]
    assert scip.decode_parameters(b"\n".join(lines)) is None  # the record lacks ARES
    assert (
        scip.decode_parameters(b"\n".join([*lines, scip.checked(b"ARES:1024", b";")])) == URG_04LX
    )


@pytest.mark.parametrize(
    ("laser", "stream"), [(URG_04LX, b"MD0127064101000"), (UTM_30LX, b"MD0178090201300")]
)
def test_it_asks_for_the_half_ahead_ten_times_a_second(laser, stream):
    assert start(UrgDriver(), laser) == [b"QT", b"SCIP2.0", b"SS115200", b"PP", stream]


@given(st.lists(st.integers(0, 6000), min_size=5, max_size=5), st.integers(0, 2000))
def test_each_degree_holds_its_nearest_return_wherever_the_reply_is_split(pattern, cut):
    driver, mm = UrgDriver(), pattern * 103
    data = scan(start(driver)[-1], mm)
    (seen,) = driver.receive(0, data[:cut]) + driver.receive(0, data[cut:])
    expected = [np.inf] * 181
    for step, each in enumerate(mm, 127):
        beam = round(90 + (step - 384) * 360 / 1024)
        expected[beam] = min(expected[beam], each / 1000 if 20 <= each <= 5600 else np.inf)
    assert list(seen.ranges) == expected


@given(st.integers(0, 1600), st.integers(0, 7))
def test_a_flipped_bit_never_changes_a_range(at, bit):
    driver = UrgDriver()
    whole = scan(start(driver)[-1], [1234] * 515)
    damaged = bytearray(whole)
    damaged[at] ^= 1 << bit
    scans = driver.receive(0, bytes(damaged) + whole + whole)
    assert scans and all((each.ranges == 1.234).all() for each in scans)


pieces = st.binary() | st.sampled_from([b"\n", b"\n\n", b"QT\n", b"MD0127064101000\n99b\n", b"00P"])
lasers = st.builds(scip.Parameters, *[st.integers(0, 2000)] * 7)


@given(
    lasers.filter(lambda each: each.amin <= each.afrt <= each.amax and each.ares), st.lists(pieces)
)
def test_no_laser_and_no_stream_breaks_the_driver(laser, arrivals):
    driver = UrgDriver()
    request = start(driver, laser)[-1]
    steps = int(request[6:10]) - int(request[2:6]) + 1
    for data in arrivals:
        assert driver.receive(0, data) == []
    (seen,) = driver.receive(0, scan(request, [500] * steps))
    assert len(seen.ranges) == 181

"""The laser's emulator, driven by the real driver and by ARIA's recorded bytes."""

import json

import numpy as np
import pytest

from lingodroids.onboard import lms200_codec as lms
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.lms200 import LmsDriver
from lingodroids.sim.lms200_emulator import LmsEmulator


def sweep(count):
    return np.append(np.linspace(0.5, 40, count - 1), np.inf)


def run(driver, laser, ticks, lost=()):
    scans, down, up = [], b"", b""
    for tick in ticks:
        now = tick * 0.1
        if tick not in lost:
            laser.receive(now, down)
            scans += driver.receive(now, up)
        down, up = driver.transmit(now), laser.transmit(now, sweep)
    return scans


def test_each_tick_brings_one_scan_until_the_driver_closes():
    driver, laser = LmsDriver(), LmsEmulator()
    scans = run(driver, laser, range(500))
    assert [round(scan.time * 10) for scan in scans] == [*range(11, 500)]
    laser.receive(50, driver.close())
    laser.transmit(50, sweep)
    assert laser.transmit(51, sweep) == b""


@pytest.mark.parametrize(
    ("mode", "unit", "reach"), [(0, 1, 8.183), (3, 1, 16.375), (5, 1, 32.759), (0, 0, 81.83)]
)
def test_the_driver_learns_the_stored_width_and_unit(mode, unit, reach):
    laser = LmsEmulator()
    for request in (b"\x20\0SICK_LMS", b"\x77" + bytes([0] * 5 + [mode, unit] + [0] * 25)):
        laser.receive(0, lms.telegram(lms.TO_LASER, request))
    ranges = run(LmsDriver(), laser, range(50))[-1].ranges
    assert ranges == pytest.approx(np.where(sweep(181) < reach, sweep(181), np.inf), abs=0.0051)


@pytest.mark.parametrize("lost", range(1, 12))
def test_start_up_survives_the_loss_of_any_message(lost):
    scans = run(LmsDriver(), LmsEmulator(), range(60), lost=[lost])
    assert 2 <= scans[0].time < 6


def test_the_driver_restarts_a_laser_that_lost_power():
    driver = LmsDriver()
    assert run(driver, LmsEmulator(), range(20))
    assert run(driver, LmsEmulator(), range(20, 60))


def test_arias_start_up_is_answered(shared):
    lines = (shared / "pioneer/traces/lms200_aria_startup.jsonl").read_text().splitlines()
    laser, replies = LmsEmulator(), b""
    for record in map(json.loads, lines):
        laser.receive(record["t"] / 1000, bytes.fromhex(record["hex"]))
        replies += laser.transmit(record["t"] / 1000, sweep)
    payloads = Deframer(lms.FRAMING).payloads(0, replies)
    assert bytes(payload[0] for payload in payloads).hex(" ") == "90 91 90 a0 bb a0 f7 a0 b0 a0 a0"
    assert not payloads[4].startswith(lms.VARIANT_ACCEPTED)  # ARIA asked for a step of 0

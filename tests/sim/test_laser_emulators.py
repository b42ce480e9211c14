"""The lasers' emulators, driven by the real drivers and by ARIA's recorded bytes."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.onboard import lms200_codec as lms
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.lasers import laser_driver
from lingodroids.onboard.lms200 import LmsDriver
from lingodroids.sim.lms200_emulator import LmsEmulator
from lingodroids.sim.urg_emulator import UrgEmulator

EMULATORS = {"lms200": LmsEmulator, "urg": UrgEmulator}
each_laser = pytest.mark.parametrize("kind", EMULATORS)


def sweep(count):
    return np.append(np.linspace(0.5, 40, count - 1), np.inf)


def run(driver, laser, ticks, lost=(), sweep=sweep, noise=b""):
    scans, down, up, baud = [], b"", b"", driver.baud
    for tick in ticks:
        now = tick * 0.1
        laser.receive(now, b"" if tick in lost else noise + down, baud)
        scans += driver.receive(now, b"" if tick in lost else noise + up)
        down, baud, up = driver.transmit(now), driver.baud, laser.transmit(now, sweep)
    return scans


@each_laser
def test_each_tick_brings_one_scan_until_the_driver_closes(kind):
    driver, laser = laser_driver(kind), EMULATORS[kind]()
    power_on_baud = laser.baud
    ticks = [round(scan.time * 10) for scan in run(driver, laser, range(100))]
    assert ticks[0] < 15 and ticks == [*range(ticks[0], 100)]
    assert laser.baud == driver.baud > power_on_baud
    laser.receive(50, b"".join(driver.farewell), driver.baud)
    laser.transmit(50, sweep)
    assert laser.transmit(51, sweep) == b"" and laser.baud == power_on_baud


@pytest.mark.parametrize("baud", [9600, 19200, 38400])
def test_any_stored_rate_is_found(baud):
    assert len(run(LmsDriver(), LmsEmulator(baud), range(50))) > 10


@each_laser
def test_a_stream_left_running_is_taken_over(kind):
    laser = EMULATORS[kind]()
    assert run(laser_driver(kind), laser, range(20))
    assert run(laser_driver(kind), laser, range(20, 50))


@each_laser
@pytest.mark.parametrize("ticks", [5, 19, 25, 33, 47, 200])
def test_scans_come_again_soon_after_a_pulled_cable(kind, ticks):
    back = 20 + ticks
    scans = run(laser_driver(kind), EMULATORS[kind](), range(back + 45), lost=range(20, back))
    assert scans[-1].time > back / 10


@each_laser
@given(noise=st.binary(), ticks=st.integers(1, 25))
def test_both_ends_recover_from_any_noise(kind, noise, ticks):
    driver, laser = laser_driver(kind), EMULATORS[kind]()
    run(driver, laser, range(ticks), noise=noise)
    assert run(driver, laser, range(ticks, ticks + 80))[-1].ranges[0] == pytest.approx(0.5)


def test_a_urg_keeps_a_thin_leg_and_its_bearing():
    def leg(count):
        ranges = np.full(count, 3.0)
        ranges[:20], ranges[count * 3 // 4] = 9.0, 0.7
        return ranges

    ranges = run(laser_driver("urg"), UrgEmulator(), range(20), sweep=leg)[-1].ranges
    assert list(ranges) == [np.inf] * 7 + [3.0] * 128 + [0.7] + [3.0] * 45


@pytest.mark.parametrize(
    ("mode", "unit", "reach"), [(0, 1, 8.183), (3, 1, 16.375), (5, 1, 32.759), (0, 0, 81.83)]
)
def test_the_driver_learns_the_stored_width_and_unit(mode, unit, reach):
    laser = LmsEmulator()
    for request in (b"\x20\0SICK_LMS", b"\x77" + bytes([0] * 5 + [mode, unit] + [0] * 25)):
        laser.receive(0, lms.telegram(lms.TO_LASER, request))
    ranges = run(LmsDriver(), laser, range(50))[-1].ranges
    assert ranges == pytest.approx(np.where(sweep(181) < reach, sweep(181), np.inf), abs=0.0051)


@each_laser
@pytest.mark.parametrize("lost", range(1, 13))
def test_start_up_survives_the_loss_of_any_message(kind, lost):
    assert run(laser_driver(kind), EMULATORS[kind](), range(70), lost=[lost])


@each_laser
def test_the_driver_restarts_a_laser_that_lost_power(kind):
    driver = laser_driver(kind)
    assert run(driver, EMULATORS[kind](), range(20))
    assert run(driver, EMULATORS[kind](), range(20, 80))


def test_arias_start_up_is_answered(shared):
    lines = (shared / "pioneer/traces/lms200_aria_startup.jsonl").read_text().splitlines()
    laser, replies = LmsEmulator(), b""
    for record in map(json.loads, lines):
        laser.receive(record["t"] / 1000, bytes.fromhex(record["hex"]))
        replies += laser.transmit(record["t"] / 1000, sweep)
    payloads = Deframer(lms.FRAMING).payloads(0, replies)
    assert bytes(payload[0] for payload in payloads).hex(" ") == "90 91 90 a0 bb a0 f7 a0 b0 a0 a0"
    assert not payloads[4].startswith(lms.VARIANT_ACCEPTED)  # ARIA asked for a step of 0

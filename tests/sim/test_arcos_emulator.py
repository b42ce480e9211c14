"""The emulator, driven by the real driver and by ARIA's recorded bytes."""

import json
import math
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.geometry import Pose, arc
from lingodroids.onboard import arcos_codec as arcos
from lingodroids.onboard.arcos_codec import Command, command
from lingodroids.onboard.arcos_driver import ArcosDriver
from lingodroids.onboard.deframer import Deframer
from lingodroids.sim.arcos_emulator import ArcosEmulator

TICK = 0.1
OPENING = command(0) + command(1) + command(2) + command(Command.OPEN)


class Bench:
    """A driver and an emulator on one cable, whose bytes arrive a tick after they are written."""

    def __init__(self, subtype="p3dx-sh", tick=0, stored_baud=9600):
        self.driver, self.robot = ArcosDriver(), ArcosEmulator(subtype, stored_baud)
        self.tick, self.truth, self.velocity = tick, Pose(), (0, 0)
        self.wanted = None
        self.down = self.up = b""
        self.baud = self.driver.baud
        self.pinged = []

    def drive(self, speed, turn_rate):
        self.wanted = speed, turn_rate

    def ping(self, discs):
        self.pinged += discs
        return [1 + disc / 10 if disc else math.inf for disc in discs]

    def run(self, seconds, down=bytes, up=bytes, blocked=False):
        states = []
        for _ in range(round(seconds / TICK)):
            now, self.tick = self.tick * TICK, self.tick + 1
            self.robot.receive(now, down(self.down), self.baud)
            states += self.driver.receive(now, up(self.up))
            if self.wanted:
                self.driver.drive(*self.wanted)
            self.down, self.baud = self.driver.transmit(now), self.driver.baud
            self.up = self.robot.transmit(now, self.ping)
            self.velocity = speed, turn_rate = self.robot.wheels(now, TICK)
            step = (0, 0) if blocked else (speed * TICK, turn_rate * TICK)
            self.robot.rolled(*step, stalled=blocked and speed != 0)
            self.truth = self.truth.then(arc(*step))
        return states


def cut(data):
    return b""


def driving(speed=0.4, turn_rate=0.0, **options):
    bench = Bench(**options)
    bench.drive(speed, turn_rate)
    bench.run(4)
    return bench


def speeds(robot, start, seconds):
    return [robot.wheels(start + tick * TICK, TICK)[0] for tick in range(round(seconds / TICK))]


@pytest.mark.parametrize("subtype", ["p3dx-sh", "p3dx"])
def test_odometry_follows_the_wheels_through_position_and_heading_wraps(subtype):
    bench = driving(0.7, -math.radians(2), subtype=subtype)
    bench.run(120)
    bench.drive(0, 0)
    assert bench.run(2)[-1].pose == pytest.approx(bench.truth, abs=0.002)
    assert bench.truth.y < -25 and bench.truth.heading > 0


@pytest.mark.parametrize("tick", [0, 123_456_789])
def test_each_tick_brings_one_sip_with_only_the_discs_that_fired(tick):
    bench = driving(tick=tick)
    before = len(bench.pinged)
    states = bench.run(32)
    assert [round(state.time / TICK) for state in states] == [*range(bench.tick - 320, bench.tick)]
    assert {len(state.sonar) for state in states} == {4, 6}
    assert sorted(bench.pinged[before:]) == sorted([*range(16)] * 100)
    readings = {reading for state in states for reading in state.sonar}
    assert readings == {(0, math.inf)} | {(disc, (10 + disc) / 10) for disc in range(1, 16)}


def test_the_drivers_ramps_and_the_robots_caps_hold():
    bench = driving(2, 5)
    assert bench.velocity == pytest.approx((0.75, math.radians(100)))
    bench.drive(-2, 0)
    states = bench.run(2)
    changes = [round(b.speed - a.speed, 2) for a, b in pairwise(states[2:])]
    assert changes[:8] == [-0.08] * 8 and changes[-5:] == [-0.05] * 5
    assert states[2].turn_rate - states[3].turn_rate == pytest.approx(math.radians(15))


def test_motors_start_off_and_the_watchdog_halts_and_resumes():
    robot = ArcosEmulator()
    robot.receive(0, OPENING + command(Command.VEL, 300))
    assert speeds(robot, 0, 1) == [0] * 10
    robot.receive(1, command(Command.ENABLE, 1))
    unattended = speeds(robot, 1, 4)
    assert unattended[19] == pytest.approx(0.3) and unattended[20] < 0.3 and unattended[-1] == 0
    robot.receive(5, command(Command.PULSE))
    assert speeds(robot, 5, 2)[-1] == pytest.approx(0.3)


@pytest.mark.parametrize(("stop", "next_speed"), [(Command.STOP, 0.36), (Command.E_STOP, 0)])
def test_stop_ramps_and_e_stop_does_not(stop, next_speed):
    robot = driving().robot
    robot.receive(4, command(stop))
    after = speeds(robot, 4, 1)
    assert (after[0], after[-1]) == pytest.approx((next_speed, 0))


def test_a_stall_cuts_the_power_for_a_while():
    bench = driving()
    bench.run(TICK, blocked=True)
    states = bench.run(2)
    assert [state.speed for state in states if state.stalled] == [0] * 5
    assert states[-1].speed == pytest.approx(0.4)


def test_a_server_left_open_is_taken_over():
    bench = driving()
    bench.driver = ArcosDriver()
    bench.drive(-0.2, 0)
    states = bench.run(6)
    assert states[0].pose == Pose()
    assert bench.velocity == pytest.approx((-0.2, 0))


def test_a_controller_reset_makes_no_jump_in_pose():
    bench = driving(0.4, 0.5)
    before = bench.run(1)[-1].pose
    bench.robot, bench.up = ArcosEmulator(), b""
    bench.drive(0.4, 0)
    states = bench.run(7)
    assert states[0].pose == pytest.approx(before)
    ahead = before.to(states[-1].pose)
    assert ahead.x > 0.5 and ahead[1:] == pytest.approx((0, 0), abs=1e-6)


def test_a_driver_that_hears_nothing_stops_the_robot_and_later_recovers():
    bench = driving()
    bench.run(1.1, up=cut)
    stopped_at = bench.truth
    bench.run(60, up=cut)
    assert bench.truth == pytest.approx(stopped_at)
    bench.run(5)
    assert bench.velocity == pytest.approx((0.4, 0))


@pytest.mark.parametrize("seconds", [0.5, 1, 2.2, 2.7, 3.1, 3.6, 4, 10, 25])
def test_a_pulled_cable_loses_no_odometry_and_resumes_no_motion(seconds):
    bench = driving(0.4, 0.3)
    bench.wanted = None
    bench.run(seconds, down=cut, up=cut)
    velocities, states = [bench.velocity[0]], []
    for _ in range(15):
        states += bench.run(TICK)
        velocities.append(bench.velocity[0])
    assert velocities == sorted(velocities, reverse=True) and velocities[-1] == 0
    assert len(states) >= 6
    assert states[-1].pose == pytest.approx(bench.truth, abs=0.002)


def test_a_cable_that_comes_back_one_way_resumes_no_motion():
    bench = driving()
    bench.run(5, down=cut, up=cut)
    stopped_at = bench.truth
    bench.run(40, up=cut)
    assert bench.truth == pytest.approx(stopped_at)


@pytest.mark.parametrize("baud", arcos.BAUD_RATES)
def test_any_stored_rate_is_found_and_a_slow_one_is_raised(baud):
    bench = driving(stored_baud=baud)
    bench.run(4)
    assert bench.velocity == pytest.approx((0.4, 0))
    assert bench.driver.baud == bench.robot.baud == max(baud, 38400)


def test_it_carries_on_slowly_if_the_change_of_rate_is_lost():
    bench = Bench()
    bench.drive(0.4, 0)
    bench.run(6, down=lambda data: data.replace(command(Command.HOSTBAUD, 2), b""))
    assert bench.velocity == pytest.approx((0.4, 0))
    assert bench.driver.baud == 9600


def test_a_lost_setting_is_made_good():
    bench = Bench()
    bench.drive(0.4, 0)
    bench.run(2, down=lambda data: data.replace(command(Command.SETA, -800), b""))
    bench.run(3)
    bench.drive(0, 0)
    bench.run(0.7)
    assert bench.velocity == pytest.approx((0, 0))


def test_the_stop_button_holds_until_the_motors_button_is_pressed():
    bench = driving()
    bench.robot.stop_pressed = True
    assert bench.run(1)[-1].stop_pressed
    bench.robot.stop_pressed = False
    assert not bench.run(3)[-1].motors_on and bench.velocity == (0, 0)
    bench.robot.press_motors_button()
    assert bench.run(2)[-1].speed == pytest.approx(0.4)


@pytest.mark.parametrize("side", ["front_bumpers", "rear_bumpers"])
def test_bumpers_and_the_battery_are_reported(side):
    bench = driving()
    setattr(bench.robot, side, 0b10000)
    bench.robot.volts = 10.7
    before, after = bench.run(0.2)
    assert [(each.bumped, each.volts) for each in (before, after)] == [(False, 13), (True, 10.7)]


def test_encoders_count_each_wheel():
    bench = driving(0, 0.5)
    bench.drive(0, 0)
    bench.run(1)
    bench.driver.ask_for_encoders()
    bench.run(0.3)
    ticks = 128 * bench.truth.heading / 0.0056
    assert bench.driver.encoders == pytest.approx((-ticks, ticks), abs=1)


def follow(*commands, seconds=8):
    """The last SIP of a robot that is given each command for this long."""
    robot, tick = ArcosEmulator(), 0
    robot.receive(0, OPENING + command(Command.ENABLE, 1))
    for data in commands:
        robot.receive(tick * TICK, data)
        for _ in range(seconds * 10):
            robot.rolled(*(each * TICK for each in robot.wheels(tick * TICK, TICK)), False)
            tick += 1
            robot.receive(tick * TICK, command(Command.PULSE))
            last = robot.transmit(tick * TICK, lambda discs: [1.0] * len(discs))
    return arcos.decode_sip(*Deframer(arcos.FRAMING).payloads(0, last))


def test_moves_and_headings_end_where_they_were_asked_to():
    turns = [command(Command.HEAD, -170), command(Command.HEAD, 135), command(Command.DHEAD, -45)]
    sip = follow(command(Command.MOVE, 1500), *turns, command(Command.MOVE, -400))
    assert sip[:5] == (1500, 32768 - 400, 1024, 0, 0)
    assert follow(command(Command.MOVE, 500), command(Command.SETO))[:3] == (0, 0, 0)


@pytest.mark.parametrize(("argument", "wheels"), [(2565, (200, 100)), (-2555, (-200, 100))])
def test_vel2_sets_each_wheel(argument, wheels):
    assert follow(command(Command.VEL2, argument))[3:5] == wheels


@given(st.lists(st.tuples(st.sampled_from([*Command]), st.none() | st.integers(-65535, 65535))))
def test_the_driver_takes_over_after_any_commands(sent):
    bench = Bench()
    bench.robot.receive(0, OPENING + b"".join(command(*each) for each in sent))
    bench.drive(0.2, 0)
    assert bench.run(14)[-1].motors_on


@pytest.mark.parametrize("seed", range(10))
def test_it_connects_after_any_spell_of_loss_and_noise(seed):
    chance = random.Random(seed)

    def mangle(data):
        return data if chance.random() < 0.7 else data[: chance.randrange(9)] + chance.randbytes(5)

    bench = Bench()
    bench.drive(0.4, 0)
    bench.run(1 + seed, down=mangle, up=mangle)
    bench.run(8)
    assert bench.velocity == pytest.approx((0.4, 0))


def test_closing_silences_and_stops_the_robot():
    bench = driving()
    bench.robot.receive(4, b"".join(bench.driver.farewell))
    assert bench.robot.transmit(4, bench.ping) == b""
    assert bench.robot.baud == 9600
    assert speeds(bench.robot, 4, 2)[-1] == 0


@pytest.mark.parametrize("name", ["p3dx_sh_drive", "p3dx_sh_serial"])
def test_arias_recorded_bytes_connect_and_drive(shared, name):
    lines = (shared / "pioneer/traces" / f"{name}.jsonl").read_text().splitlines()
    sent = [record for record in map(json.loads, lines) if record.get("dir") == "tx"]
    robot, replies, velocities = ArcosEmulator(), b"", []
    for tick in range(sent[-1]["t"] // 100 + 10):
        data = "".join(record["hex"] for record in sent if record["t"] // 100 == tick)
        robot.receive(tick * TICK, bytes.fromhex(data))
        replies += (last := robot.transmit(tick * TICK, lambda discs: [1.0] * len(discs)))
        velocities.append(robot.wheels(tick * TICK, TICK))
    payloads = Deframer(arcos.FRAMING).payloads(0, replies)
    assert [payload[0] for payload in payloads[:5]] == [0, 1, 2, 0x20, 0x32]
    assert arcos.decode_subtype(payloads[2]) == "p3dx-sh"
    assert last == b""
    if name == "p3dx_sh_drive":
        turn = math.radians(60)
        asked = {40: (0.3, 0), 90: (-0.3, 0), 140: (0, turn), 210: (0, -turn), 390: (0.7, 0)}
        for tick, velocity in asked.items():
            assert velocities[tick] == pytest.approx(velocity)
        assert arcos.decode_sip(payloads[275]).sonar == []  # ARIA had turned it off

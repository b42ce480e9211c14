"""The emulator, driven by the real driver and by ARIA's recorded bytes."""

import json
import math
import random
from itertools import pairwise

import pytest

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

    def __init__(self, subtype="p3dx-sh", tick=0):
        self.driver, self.robot = ArcosDriver(), ArcosEmulator(subtype)
        self.tick, self.truth, self.velocity = tick, Pose(), (0, 0)
        self.down = self.up = b""
        self.pinged = []

    def ping(self, disc):
        self.pinged.append(disc)
        return 1 + disc / 10 if disc else math.inf

    def run(self, seconds, down=bytes, up=bytes, blocked=False):
        states = []
        for _ in range(round(seconds / TICK)):
            now, self.tick = self.tick * TICK, self.tick + 1
            self.robot.receive(now, down(self.down))
            states += self.driver.receive(now, up(self.up))
            self.down, self.up = self.driver.transmit(now), self.robot.transmit(now, self.ping)
            self.velocity = speed, turn_rate = self.robot.wheels(now, TICK)
            step = (0, 0) if blocked else (speed * TICK, turn_rate * TICK)
            self.robot.rolled(*step, stalled=blocked and speed != 0)
            self.truth = self.truth.then(arc(*step))
        return states


def cut(data):
    return b""


def driving(speed=0.4, turn_rate=0.0, **options):
    bench = Bench(**options)
    bench.driver.drive(speed, turn_rate)
    bench.run(4)
    return bench


def speeds(robot, start, seconds):
    return [robot.wheels(start + tick * TICK, TICK)[0] for tick in range(round(seconds / TICK))]


@pytest.mark.parametrize("subtype", ["p3dx-sh", "p3dx"])
def test_odometry_follows_the_wheels_through_position_and_heading_wraps(subtype):
    bench = driving(0.7, -math.radians(2), subtype=subtype)
    bench.run(120)
    bench.driver.drive(0, 0)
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
    bench.driver.drive(-2, 0)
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
    bench.driver.drive(-0.2, 0)
    states = bench.run(3)
    assert states[0].pose == Pose()
    assert bench.velocity == pytest.approx((-0.2, 0))


def test_a_controller_reset_makes_no_jump_in_pose():
    bench = driving(0.4, 0.5)
    before = bench.run(1)[-1].pose
    bench.robot, bench.up = ArcosEmulator(), b""
    bench.driver.drive(0.4, 0)
    states = bench.run(5)
    assert states[0].pose == pytest.approx(before)
    ahead = before.to(states[-1].pose)
    assert ahead.x > 0.5 and ahead[1:] == pytest.approx((0, 0), abs=1e-6)


def test_a_driver_that_hears_nothing_stops_the_robot_and_later_recovers():
    bench = driving()
    bench.run(1.5, up=cut)
    stopped_at = bench.truth
    bench.run(10, up=cut)
    assert bench.truth == pytest.approx(stopped_at)
    bench.run(5)
    assert bench.velocity == pytest.approx((0.4, 0))


@pytest.mark.parametrize("seed", range(10))
def test_it_connects_after_any_spell_of_loss_and_noise(seed):
    chance = random.Random(seed)

    def mangle(data):
        return data if chance.random() < 0.7 else data[: chance.randrange(9)] + chance.randbytes(5)

    bench = Bench()
    bench.driver.drive(0.4, 0)
    bench.run(1 + seed, down=mangle, up=mangle)
    bench.run(8)
    assert bench.velocity == pytest.approx((0.4, 0))


def test_closing_silences_and_stops_the_robot():
    bench = driving()
    bench.robot.receive(4, bench.driver.close())
    assert bench.robot.transmit(4, bench.ping) == b""
    assert speeds(bench.robot, 4, 1)[-1] == 0


@pytest.mark.parametrize("name", ["p3dx_sh_drive", "p3dx_sh_serial"])
def test_arias_recorded_bytes_connect_and_drive(shared, name):
    lines = (shared / "pioneer/traces" / f"{name}.jsonl").read_text().splitlines()
    sent = [record for record in map(json.loads, lines) if record.get("dir") == "tx"]
    robot, replies, velocities = ArcosEmulator(), b"", []
    for tick in range(sent[-1]["t"] // 100 + 10):
        data = "".join(record["hex"] for record in sent if record["t"] // 100 == tick)
        robot.receive(tick * TICK, bytes.fromhex(data))
        replies += (last := robot.transmit(tick * TICK, lambda disc: 1.0))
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

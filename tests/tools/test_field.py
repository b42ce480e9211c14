"""The field programs as processes, on the live simulator's ptys and on real UDP sockets."""

import csv
import json
import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from lingodroids.geometry import Pose
from lingodroids.link.udp import free_addresses
from lingodroids.mapping.settings import WheelSettings
from lingodroids.onboard import arcos_codec as arcos
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.memory import Memory
from lingodroids.onboard.replay import replay
from lingodroids.sim import recipes
from lingodroids.sim.body import Body, OdometrySettings
from lingodroids.sim.live import LiveOffice
from lingodroids.sim.simulation import Simulation
from lingodroids.tools.calibrate.storage import load_calibration
from lingodroids.tools.simulate.live import write_site

COMMAND = [sys.executable, "-m", "lingodroids.tools.cli"]
CLOSET = """[[walls]]
path = [[0, 0], [3.3, 0], [3.3, 1.8], [0, 1.8], [0, 0]]
texture = "posters"
"""
SHORT = """world = "closet.toml"
[experiment]
exploring_limit_s = 4
parting_limit_s = 0.5
[experiment.games]
where_are_we = 1
initial_go_to = 1
how_far = 1
what_direction = 0
where_is_there = 0
final_go_to = 0
"""
KEY_REPEAT_S = 0.03


class Field:
    """The test turns the world, and starts each program as an operator would."""

    def __init__(self, stack, settings, addresses):
        self.office = Simulation(settings).office
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.live = stack.enter_context(LiveOffice(self.office, self.folder))
        self.site = write_site(self.folder, settings, self.live, addresses)
        self.alpha = self.office.pioneers["alpha"]
        self.commands = []  # each with the time at which it came down alpha's cable
        self._stack, self._epoch = stack, time.monotonic()
        cable, deframer = self.live.cables["alpha"].base, Deframer(arcos.FRAMING)
        read = cable.read

        def tap():
            data, now = read(), time.monotonic()
            self.commands += [(now, arcos.decode_command(p)) for p in deframer.payloads(now, data)]
            return data

        cable.read = tap

    def start(self, *words, stdin=subprocess.PIPE):
        with (self.folder / "said").open("ab") as said:
            process = subprocess.Popen(
                [*COMMAND, *words],
                cwd=self.folder,
                stdin=stdin,
                stdout=said,
                stderr=said,
                bufsize=0,
            )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def robot(self, name):
        return self.start("robot", name, f"--simulator={self.live.cables[name].path}")

    def drive(self):
        keyboard, terminal = os.openpty()
        for end in (keyboard, terminal):
            self._stack.callback(os.close, end)
        self.press = lambda keys: os.write(keyboard, keys.encode())
        process = self.start("drive", "alpha", stdin=terminal)
        self.until_said("All robots are ready")
        return process

    @property
    def said(self):
        return (self.folder / "said").read_text()

    def until(self, condition, holding="", seconds=120):
        give_up_at, repeat_at = time.monotonic() + seconds, 0
        while not condition():
            assert time.monotonic() < give_up_at, self.said
            if holding and time.monotonic() > repeat_at:
                self.press(holding)
                repeat_at = time.monotonic() + KEY_REPEAT_S
            self.live.catch_up(self._epoch)
            time.sleep(0.002)

    def until_said(self, text, times=1):
        self.until(lambda: self.said.count(text) >= times)

    def until_ended(self, *processes):
        self.until(lambda: all(each.poll() is not None for each in processes))
        return [each.returncode for each in processes]

    def sent(self, number, argument=None, since=0):
        return [
            when
            for when, command in self.commands
            if when > since and command[0] == number and argument in (None, command[1])
        ]


@pytest.fixture
def short(tmp_path):
    (tmp_path / "closet.toml").write_text(CLOSET)
    (tmp_path / "short.toml").write_text(SHORT)
    return tmp_path / "short.toml"


@pytest.fixture
def field_in():
    with ExitStack() as stack:
        yield lambda file=None: Field(
            stack, recipes.compose(file, {}), free_addresses("host", "alpha", "beta")
        )


@pytest.fixture
def field(field_in):
    """Alpha has 4 m of clear floor ahead."""
    field = field_in()
    poses = Pose(0.8, 4.7, 0.0), Pose(8.0, 1.0, 0.0)
    for pioneer, pose in zip(field.office.pioneers.values(), poses, strict=True):
        pioneer.body = Body(pose, OdometrySettings(), pioneer.body._rng)
    return field


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP, signal.SIGINT, signal.SIGTERM])
def test_the_wheels_are_told_to_stop_whatever_befalls_the_mind(field, blow):
    robot = field.robot("alpha")
    field.drive()
    field.until(lambda: field.alpha.body.speed > 0.25, holding="w")
    struck_at = time.monotonic()
    robot.send_signal(blow)
    # Well inside the firmware's watchdog, which would stop them too
    field.until(lambda: field.sent(arcos.Command.VEL, 0, since=struck_at), "w", seconds=1.5)
    print(f"\n{blow.name}: {field.sent(arcos.Command.VEL, 0, struck_at)[0] - struck_at:.3f} s")
    if blow != signal.SIGSTOP:
        field.until(lambda: field.sent(arcos.Command.CLOSE, since=struck_at))
        assert field.sent(arcos.Command.ENABLE, 0, since=struck_at)
        assert field.alpha.body.speed == 0
    if blow in (signal.SIGINT, signal.SIGTERM):
        assert field.until_ended(robot) == [0]
        assert len(list(field.folder.glob("runs/*/alpha/map.npz"))) == 1
    assert "Traceback" not in field.said


def test_driving_moves_it_only_while_a_key_is_held_and_keeps_the_marks_and_the_stop(field):
    robot, drive, body = field.robot("alpha"), field.drive(), field.alpha.body
    field.press("hk")
    field.until_said("one end of another")
    field.until(lambda: body.pose.x > 1.5, holding="\x1b[A")
    field.until(lambda: body.speed == 0, seconds=3)
    field.press("k")
    field.until_said("Keep-out lines: 1. Home: marked.")
    stored = Memory(field.folder / "runs", "alpha")
    assert len(stored.load_marked(WheelSettings())[1].ends) == 2  # before it has ended
    field.press("k q")
    assert field.until_ended(robot, drive) == [0, 0]
    slam, marks = stored.load_marked(WheelSettings())
    assert len(marks.ends) == 2
    [(start, end)] = marks.lines(slam.map)
    assert math.dist(start, end) == pytest.approx(body.pose.x - 0.8, abs=0.1)

    field.robot("alpha")
    field.start("host")
    field.until_said("alpha: held by an earlier emergency stop")


def test_a_host_and_two_robots_play_all_five_stages_though_killed(field_in, short):
    short.write_text(f"robot.record = true\n{SHORT}")
    field = field_in(short)
    robots, host = (
        [field.robot(name) for name in ("alpha", "beta")],
        field.start("host", "--out=run"),
    )
    field.until(lambda: field.alpha.body.speed > 0)
    host.stdin.write(b"\n")
    field.until_said("Stopped. Confirmed by alpha, beta.")
    assert field.alpha.body.speed == pytest.approx(0, abs=0.02)
    assert "Console: http://127.0.0.1:" in field.said
    host.stdin.write(b"release\n")
    field.until_said("Open the doors")
    for victim in (host, robots[0]):
        victim.kill()
    field.until_ended(host, robots[0])
    robots[0], host = field.robot("alpha"), field.start("host", "--resume=run")
    field.until_said("Open the doors", times=2)
    host.stdin.write(b"doors\n")
    assert field.until_ended(host, *robots) == [0, 0, 0], field.said
    run = field.folder / "run"
    assert json.loads((run / "summary.json").read_text())["complete"]
    assert [row["kind"] for row in rows(run / "games.csv")] == ["where-are-we"]
    assert len(rows(run / "goto.csv")) == 1
    [on_alpha] = field.folder.glob("runs/*/alpha")
    assert [(life.games, life.is_same) for life in replay(on_alpha)] == [(2, True), (0, True)]

    robots = [field.robot(name) for name in ("alpha", "beta")]
    host = field.start("host", "--from=run", "--stage=final", "--out=sequel")
    # How soon they find themselves on so small a map is luck here. The lockstep tests check it.
    under_way = "(?s)Writing to sequel.*alpha is writing to.*(finding itself|Report:)"
    field.until(lambda: re.search(under_way, field.said) or host.poll() is not None)
    settled_at = time.monotonic() + 5
    field.until(lambda: time.monotonic() > settled_at)
    for process in (host, *robots):
        process.terminate()
    field.until_ended(host, *robots)
    assert rows(field.folder / "sequel/games.csv") == rows(run / "games.csv")
    words = [path.read_bytes() for path in field.folder.glob("runs/*/alpha/lexicons.json")]
    assert len(words) == 2 and words[0] == words[1]
    key = field.site.key()
    for file in [*run.rglob("*.*"), *field.folder.glob("runs/**/*.*"), field.folder / "said"]:
        assert key not in file.read_bytes() and key.hex().encode() not in file.read_bytes()


def test_sim_live_leaves_the_whole_run_folder(short, tmp_path):
    short.write_text(SHORT.replace("initial_go_to = 1", "initial_go_to = 0"))
    command = [*COMMAND, "sim", "--live", f"--settings={short}", f"--out={tmp_path / 'run'}"]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True, timeout=240)
    truth = json.loads((tmp_path / "run/summary.json").read_text())["truth"]
    assert truth["meetings"] == 1 and truth["farthest_meeting_m"] < 1.75
    assert max(truth["map_error_m"].values()) < 0.15
    for name in ("report.html", "truth/beta.tum", "alpha/log.mcap", "beta/lexicons.json"):
        assert (tmp_path / "run" / name).stat().st_size


def test_calibrating_finds_the_wheels_errors(field):
    body = field.alpha.body
    body._settings = OdometrySettings(slip_m=0, slip_deg=0)
    body.scale, body.turn_scale, body.drift = 1.03, 0.97, math.radians(2)
    start, calibrate = body.pose, field.start("calibrate", "odometry", "alpha")
    field.until_said("Press Enter")
    calibrate.stdin.write(b"\n")
    field.until_said("in metres?")
    ahead, left, _ = start.to(taped := body.pose)
    calibrate.stdin.write(f"two\n{ahead}\n{left}\n\n".replace(".", ",").encode())
    field.until_said("past the tape?")
    calibrate.stdin.write(f"{math.degrees(taped.to(body.pose).heading)}\n".encode())
    assert field.until_ended(calibrate) == [0]
    wheels = load_calibration(field.site, "alpha").wheels
    assert (wheels.scale, wheels.turn_scale) == pytest.approx((1.03, 0.97), abs=0.003)
    assert wheels.veer_deg_per_m == pytest.approx(2, abs=0.15)

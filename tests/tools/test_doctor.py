"""`doctor` against emulated devices, and against `emulate`."""

import json
import re
import socket
import threading
import time
from collections import namedtuple
from contextlib import ExitStack, closing, contextmanager

import numpy as np
import pytest

from lingodroids.core import Envelope, Lane
from lingodroids.link.udp import UdpLink
from lingodroids.messages import HOST, Explore, Heartbeat, Status
from lingodroids.onboard.arcos_codec import FRAMING, Command, decode_command
from lingodroids.onboard.arcos_driver import ArcosDriver
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.lasers import laser_driver
from lingodroids.onboard.safety import SafetySettings
from lingodroids.sim.arcos_emulator import ArcosEmulator
from lingodroids.sim.lms200_emulator import LmsEmulator
from lingodroids.sim.urg_emulator import UrgEmulator
from lingodroids.tools.doctor import computer_checks, serial_checks
from lingodroids.tools.doctor.command import doctor
from lingodroids.tools.doctor.line import Line
from lingodroids.tools.site import read_site, write_key


class Cable(Line):
    """A line to an emulator, on a virtual clock."""

    def __init__(self, device, sense, monkeypatch):
        self.address, self.problem, self.heard, self.now = "cable", "", 0, 0.0
        self.device, self.sense = device, sense
        monkeypatch.setattr(serial_checks, "ticks", self.ticks)

    def ticks(self, seconds):
        for _ in range(round(seconds * 20)):
            self.now += 0.05
            yield self.now

    def read(self):
        data = self.device.transmit(self.now, self.sense) if self.device else b""
        self.heard += len(data)
        return data

    def write(self, data, baud):
        if self.device:
            self.device.receive(self.now, data, baud)


def pioneer(flash=(), **state):
    robot = ArcosEmulator()
    robot._config = robot._config._replace(**dict(flash))
    vars(robot).update(state)
    return robot


def failures(findings):
    return " ".join(str(finding) for finding in findings if not finding.passed)


@pytest.mark.parametrize(
    ("device", "metres", "expected"),
    [
        (pioneer(), 1.0, "^$"),
        (ArcosEmulator("p3dx", 57600), 1.0, "^$"),
        (None, 1.0, "base .* silent at every baud rate. Switch the robot on"),
        (UrgEmulator(), 1.0, "base .* another device's port"),
        (pioneer({"subtype": "p2dx"}), 1.0, "base .* subtype is 'p2dx'"),
        (pioneer({"watchdog": 0}), 1.0, "base .* watchdog is 0 ms"),
        (pioneer(stop_pressed=True), 1.0, "motors .* STOP is pressed"),
        (pioneer(rear_bumpers=1), 1.0, "motors .* bumper is pressed"),
        (pioneer(volts=10.9), 1.0, "battery .* 10.9 V .* Charge"),
        (pioneer(_fired=lambda clock: range(8)), 1.0, "sonar .* Discs 8, 9, .* 15 never"),
        (pioneer({"rear_sonar": 0}, _fired=lambda clock: range(8)), 1.0, "^$"),
        (pioneer({"sonar_cycle": 120}), 1.0, "sonar .* only every 1060 ms"),
        (pioneer(), np.inf, "sonar .* No disc hears"),
    ],
)
def test_each_fault_of_the_base_gets_its_cure(device, metres, expected, monkeypatch):
    line = Cable(device, lambda discs: [metres] * len(discs), monkeypatch)
    if isinstance(device, UrgEmulator):
        device.receive(0, b"SCIP2.0\nMD0044072501000\n")
        line.sense = np.ones
    findings = list(serial_checks.check_base(line, ArcosDriver(), SafetySettings()))
    assert findings and re.search(expected, failures(findings))


def test_motors_that_stay_off_are_reported(monkeypatch):
    robot = pioneer()
    line = Cable(robot, lambda discs: [1.0] * len(discs), monkeypatch)
    line.write = lambda *sent: (Cable.write(line, *sent), setattr(robot, "motors_on", False))
    assert "stay off" in failures(serial_checks.check_base(line, ArcosDriver(), SafetySettings()))


@pytest.mark.parametrize(
    ("kind", "device", "metres", "expected"),
    [
        ("lms200", LmsEmulator(19200), 2, "ok .* 1[01] scans a second at 38400 baud, 181 returns"),
        ("urg", UrgEmulator(), 2, "ok .* 10 scans a second at 115200 baud"),
        ("urg", UrgEmulator(), 9, "FAIL .* scans are empty"),
        ("urg", None, 2, "FAIL .* silent at every baud rate. Power the laser"),
        ("urg", LmsEmulator(), 2, "FAIL .* not the URG's"),
    ],
)
def test_each_fault_of_the_laser_gets_its_cure(kind, device, metres, expected, monkeypatch):
    line = Cable(device, lambda count: np.full(count, float(metres)), monkeypatch)
    assert re.match(expected, str(serial_checks.check_laser(line, laser_driver(kind), kind)))


@pytest.mark.parametrize(("metres", "passed"), [(2.0, True), (0.05, False)])
def test_the_wheels_turn_only_where_the_gate_allows(metres, passed, monkeypatch):
    robot, reflex = pioneer(), serial_checks.Reflex(SafetySettings(), "none")
    line, rolled = Cable(robot, lambda discs: [metres] * len(discs), monkeypatch), []

    def write(data, baud):
        robot.receive(line.now, data, baud)
        speed, turn_rate = robot.wheels(line.now, 0.05)
        robot.rolled(speed * 0.05, turn_rate * 0.05, stalled=False)
        rolled.append(speed)

    line.write = write
    assert not failures(serial_checks.check_base(line, reflex.base, SafetySettings()))
    assert not any(rolled)
    assert serial_checks.check_wheels(reflex, line, None).passed == passed == any(rolled)


def free_port(kind):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def make_site(folder, **devices):
    keys = ("host", "robots.alpha.address", "robots.beta.address")
    addresses = [f"'127.0.0.1:{free_port(socket.SOCK_DGRAM)}'" for _ in range(3)]
    lines = [f"{key} = {value}" for key, value in zip(keys, addresses, strict=True)]
    lines += [f"robots.alpha.{key} = '{value}'" for key, value in devices.items()]
    (folder / "site.toml").write_text("\n".join(lines))
    write_key(folder)
    return read_site(folder)


@contextmanager
def host(site, key):
    """A host's end of the link, with an order waiting for alpha."""
    done = threading.Event()

    def serve():
        while not done.wait(0.02):
            radio.receive(time.monotonic())
            radio.send(time.monotonic(), [Envelope("alpha", Heartbeat("run", 0), Lane.BEAT)])

    with UdpLink(HOST, site.settings.addresses, key, (Status,)) as radio:
        radio.link.send(Envelope("alpha", Explore(1, 60)))
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield radio.link
        finally:
            done.set()
            thread.join()


def test_the_link_check_finds_a_host_and_takes_none_of_its_orders(tmp_path):
    site = make_site(tmp_path)
    with host(site, site.key()) as link:
        assert computer_checks.check_link(site, "alpha").passed
        time.sleep(0.1)
        assert not link.idle


def test_a_silent_host_and_a_wrong_key_are_told_apart(tmp_path, monkeypatch):
    site = make_site(tmp_path)
    monkeypatch.setattr(computer_checks, "HOST_PATIENCE_S", 1.0)
    assert "Start `lingodroids host`" in failures([computer_checks.check_link(site, "alpha")])
    with host(site, bytes(32)):
        assert "another key" in failures([computer_checks.check_link(site, "alpha")])


def test_a_full_or_unwritable_disk_fails(tmp_path, monkeypatch):
    assert "Cannot write" in failures([computer_checks.check_disk(tmp_path / "gone")])
    usage = namedtuple("usage", "free")
    for free, passed in ((0.9e9, False), (1.1e9, True)):
        monkeypatch.setattr("shutil.disk_usage", lambda _, free=free: usage(free))
        assert computer_checks.check_disk(tmp_path).passed == passed


@pytest.fixture
def emulate(launch):
    with ExitStack() as stack:

        def emulate(*options):
            process = stack.enter_context(launch("emulate", *options))
            stack.callback(process.terminate)
            return process, lambda: process.stdout.readline().split()[1]

        yield emulate


def test_a_whole_robot_is_checked_and_not_moved(emulate, run, film, sound_server, tmp_path):
    _, port = emulate("--pty", "--laser", "urg")
    camera = film(tmp_path / "film.avi", np.tile(np.linspace(0, 255, 180), (32, 1)), frames=600)
    site = make_site(tmp_path, base=port(), laser="urg", laser_port=port(), camera=camera)
    with host(site, site.key()):
        result = run("doctor", "alpha", "--save", "bytes.jsonl", cwd=tmp_path)
    parts = ["base", "motors", "battery", "sonar", "laser", "camera", "audio", "link", "disk"]
    assert re.findall(r"^ok +(\w+)", result.stdout, re.M) == parts, result.stdout + result.stderr
    assert result.returncode == 0
    records = map(json.loads, (tmp_path / "bytes.jsonl").read_text().splitlines())
    sent = "".join(r["hex"] for r in records if (r["device"], r["dir"]) == ("base", "tx"))
    commands = [*map(decode_command, Deframer(FRAMING).payloads(0, bytes.fromhex(sent)))]
    assert {value for number, value in commands if number in (Command.VEL, Command.RVEL)} == {0}
    assert commands[-2:] == [(Command.ENABLE, 0), (Command.CLOSE, 1)]


def test_with_no_site_it_moves_the_emulator_over_tcp_when_asked(emulate, run, tmp_path):
    address = f"127.0.0.1:{free_port(socket.SOCK_STREAM)}"
    process, port = emulate("--tcp", address, "--subtype", "p3dx")
    url = port()
    with closing(socket.create_connection(("127.0.0.1", int(url.split(":")[2])))) as rude:
        rude.send(b"\xfa\xfb\x03\0\0\0\xfa\xfb\x03\1\0\1\xfa\xfb\x03\2\0\2\xfa\xfb\xff")
    result = run("doctor", "--port", url, "--move", cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    process.terminate()
    truth = [float(each) for each in re.findall(r"-?[\d.]+", process.stdout.read())]
    rolled, turned = map(
        float, re.search(r"rolled (\S+) m .* turned (\d+)", result.stdout).groups()
    )
    assert truth[0] == pytest.approx(rolled, abs=0.03) and truth[2] == pytest.approx(turned, abs=3)
    assert process.wait() == 0


def test_an_absent_port_fails_with_its_cure(tmp_path, capsys):
    with pytest.raises(SystemExit, match="Put right: base, wheels"):
        doctor(port=str(tmp_path / "ttyUSB9"), move=True)
    assert re.search("does not exist. Plug it in.*\n.*Not moved", capsys.readouterr().out)

"""Ports, on pseudo-terminals and loopback sockets."""

import socket
import time
from contextlib import closing

import pytest

from lingodroids.onboard import ports
from lingodroids.onboard.arcos_codec import Command, command
from lingodroids.onboard.arcos_driver import ArcosDriver
from lingodroids.onboard.ports import Port, hang_up
from lingodroids.sim.pty_port import PtyPort


def until(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def opened(address):
    port = Port(str(address))
    until(lambda: not port.problem)
    return port


@pytest.fixture
def pty():
    with closing(PtyPort()) as pty:
        yield pty


def test_every_byte_crosses_both_ways_for_one_client_after_another(pty):
    data = bytes(reversed(range(256)))
    for baud in (115200, 38400):
        with closing(opened(pty.path)) as port:
            port.write(data, baud)
            assert (until(pty.read), pty.baud) == (data, baud)
            pty.write(data)
            assert until(port.read) == data


def test_a_replugged_device_is_reopened_and_gets_nothing_old(tmp_path):
    name = tmp_path / "ttyUSB0"
    with closing(Port(str(name))) as port:
        for _ in range(2):
            until(lambda: "does not exist. Plug it in" in port.problem)
            port.write(b"old", 38400)
            with closing(PtyPort()) as pty:
                name.symlink_to(pty.path)
                until(lambda: not port.problem)
                port.write(b"new", 38400)
                assert (until(pty.read), pty.baud) == (b"new", 38400)
                name.unlink()


def test_a_server_is_waited_for_and_reconnected_to():
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        with closing(Port(f"socket://127.0.0.1:{server.getsockname()[1]}")) as port:
            until(lambda: "refused" in port.problem)
            server.listen()
            server.settimeout(20)
            for greeting in (b"1", b"2"):
                with server.accept()[0] as client:
                    until(lambda: client.send(greeting) and greeting in port.read())  # noqa: B023


@pytest.mark.parametrize(
    "address", ["/dev/null", "socket://", "socket://127.0.0.1:x", "no://x", ""]
)
def test_a_bad_address_is_a_problem_and_not_an_error(address):
    with closing(Port(address)) as port:
        until(lambda: "not open yet" not in port.problem)
        port.write(b"lost", 9600)
        assert port.problem and port.read() == b""


def test_a_port_is_for_one_program_at_a_time(pty):
    with closing(opened(pty.path)), closing(Port(pty.path)) as second:
        assert until(lambda: "in use" in second.problem)


def test_commands_are_written_one_at_a_time_with_a_gap(monkeypatch):
    class Line:
        baudrate, write = 9600, staticmethod(lambda data: events.append(data))

    events, velocity = [], [command(Command.VEL, 250), command(Command.RVEL, -251)]
    monkeypatch.setattr(ports, "time", type("Clock", (), {"sleep": events.append}))
    ports._send(Line(), b"".join(velocity), 9600)
    assert events[::2] == velocity
    assert all(0.003 <= pause - 9 / 960 <= 0.005 for pause in events[1::2])


def test_hanging_up_sends_the_whole_farewell(pty):
    hang_up(opened(pty.path), ArcosDriver())
    heard = bytearray()
    farewell = b"".join(ArcosDriver.farewell)
    until(lambda: heard.extend(pty.read()) or len(heard) >= len(farewell))
    assert heard == farewell

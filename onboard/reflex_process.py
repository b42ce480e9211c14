"""The reflex in a process of its own, where nothing that the mind does can starve it."""

import math
import signal
import socket
import subprocess
import sys
import time
from typing import Self

from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.notices import Notices
from lingodroids.onboard.devices import DeviceSettings
from lingodroids.onboard.ports import Port, hang_up
from lingodroids.onboard.reflex import Reflex, ReflexOutput, Senses
from lingodroids.onboard.safety import Drive, SafetySettings
from lingodroids.pipe import Pipe

PERIOD_S = 0.01
BRAKING_S = 1.0  # with the motors off, a robot would roll on
OPENING_S = 1.0


class ReflexProcess:
    """The mind's end. Times are those of `time.monotonic`, less the epoch."""

    def __init__(self, devices: DeviceSettings, safety: SafetySettings, epoch: float) -> None:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._pipe = Pipe(ours)
        self._pipe.send((devices.base, devices.laser, devices.laser_port, safety, epoch))
        self._fault = "base silent"
        with theirs:
            # Its own session, so that Ctrl-Z or a closed terminal reaches only the mind.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pipe.close()
        self._process.wait()

    def drive(self, drive: Drive) -> None:
        self._pipe.send(drive)

    def read(self) -> tuple[Senses, list[Message]]:
        """What it has sensed and logged since the last read."""
        states, scans, records = [], [], []
        for senses, logged in self._pipe.receive():
            states += senses.base
            scans += senses.scans
            records += logged
            self._fault = senses.fault
        if not self._pipe.is_open:
            raise UserError("The motor loop has ended, so the robot is stopping. Start it again.")
        return Senses(states, scans, self._fault), records


def step_on_ports(
    reflex: Reflex, now: float, base: Port, laser: Port | None, drive: Drive | None
) -> ReflexOutput:
    out = reflex.step(now, base.read(), laser.read() if laser else b"", drive)
    base.write(out.to_base, reflex.base.baud)
    if laser and reflex.laser:
        laser.write(out.to_laser, reflex.laser.baud)
    return out


def _serve(pipe: Pipe) -> None:
    """Until the mind's end closes, which it does however the mind ends."""
    (base_port, laser_kind, laser_port, safety, epoch), *_ = pipe.receive()
    signals: list[int] = []
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda number, _: signals.append(number))
    reflex, notices = Reflex(safety, laser_kind), Notices()
    base, laser = Port(base_port), Port(laser_port) if reflex.laser else None
    started, end, fault = time.monotonic() - epoch, math.inf, ""
    try:
        while (now := time.monotonic() - epoch) < end:
            drive = [None, *pipe.receive()][-1]
            if signals or not pipe.is_open:
                drive, end = Drive(), min(end, now + BRAKING_S)
            out = step_on_ports(reflex, now, base, laser, drive)
            if out.senses.base or out.senses.scans or out.records or out.senses.fault != fault:
                pipe.send((out.senses, out.records))
                fault = out.senses.fault
            if now > started + OPENING_S:
                notices.show(port.problem for port in (base, laser) if port)
            time.sleep(PERIOD_S)
    finally:
        hang_up(base, reflex.base)
        if laser and reflex.laser:
            hang_up(laser, reflex.laser)


if __name__ == "__main__":
    try:
        _serve(Pipe(socket.socket(fileno=sys.stdin.fileno())))
    except UserError as error:
        sys.exit(str(error))

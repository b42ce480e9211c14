"""A Hokuyo URG-04LX, as its serial port sees it."""

import re
from collections.abc import Callable

import numpy as np

from lingodroids.geometry import Floats
from lingodroids.onboard import urg_codec as scip
from lingodroids.sim.uart import Uart

LASER = scip.Parameters()
SCAN_PERIOD_MS = 60_000 // LASER.scan
LONGEST_COMMAND = 64

_RATES = {scip.set_baud(baud): baud for baud in (19200, 57600, 115200)}
_STREAM = re.compile(rb"MD(\d{4})(\d{4})0[01]\d00")
_UNKNOWN = b"0E"


class UrgEmulator:
    """It wakes up speaking SCIP 1.1, at 19200 baud."""

    def __init__(self) -> None:
        self._uart = Uart(19200)
        self._pending = self._stream = b""
        self._steps = range(0)
        self._speaks_version_2 = False
        self._last_scan = -1  # ms

    @property
    def baud(self) -> int:
        return self._uart.baud

    def receive(self, now: float, data: bytes, baud: int | None = None) -> None:
        """`baud` is the client's rate, on a line that has one."""
        *commands, pending = re.split(b"[\r\n]", self._pending + self._uart.hear(data, baud))
        self._pending = pending[-LONGEST_COMMAND:]
        for command in filter(None, commands):
            if self._speaks_version_2:
                self._uart.say(scip.encode_reply(command, *self._answer(command)))
                self._uart.baud = _RATES.get(command, self.baud)
            else:
                self._speaks_version_2 = command == scip.VERSION_2
                self._uart.say(command + (b"\n0" if self._speaks_version_2 else b"\nE") + scip.END)

    def transmit(self, now: float, sweep: Callable[[int], Floats]) -> bytes:
        """Replies, and a scan when one is due. Outside the sweep's 180° there are no returns."""
        clock = round(now * 1000)
        if self._stream and clock // SCAN_PERIOD_MS > self._last_scan // SCAN_PERIOD_MS:
            self._last_scan, quarter = clock, LASER.ares // 4
            mm, ahead = np.zeros(LASER.amax + 1, int), 1000 * sweep(2 * quarter + 1)
            ahead[(ahead < LASER.dmin) | (ahead > LASER.dmax)] = 0
            mm[LASER.afrt - quarter : LASER.afrt + quarter + 1] = np.rint(ahead)
            lines = scip.encode_scan(clock, mm[self._steps])
            self._uart.say(scip.encode_reply(self._stream, scip.STREAMED, *lines))
        return self._uart.flush()

    def _answer(self, command: bytes) -> list[bytes]:
        """The status, and any lines after it."""
        if command == scip.PARAMETERS:
            return [scip.ACCEPTED, *scip.encode_parameters(LASER)]
        stream = _STREAM.fullmatch(command)
        if stream and LASER.amin <= int(stream[1]) <= int(stream[2]) <= LASER.amax:
            self._stream, self._steps = command, range(int(stream[1]), int(stream[2]) + 1)
        elif command == scip.QUIT:
            self._stream = b""
        elif command not in _RATES:
            return [_UNKNOWN]
        return [scip.ACCEPTED]

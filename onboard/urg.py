"""The Hokuyo URG's driver. Its scans have an LMS200's shape: the nearest return in each degree."""

import numpy as np

from lingodroids.geometry import Floats
from lingodroids.onboard import urg_codec as scip
from lingodroids.onboard.scanner import READINGS, Request, Scanner, StartUp

POWER_ON_BAUD, STREAM_BAUD = 19200, 115200
SCANS_A_MINUTE = 600
LONGEST_REPLY = 1 << 15


class UrgDriver(Scanner):
    rates = (POWER_ON_BAUD, STREAM_BAUD, 38400)
    farewell = (scip.QUIT + b"\n", scip.set_baud(POWER_ON_BAUD) + b"\n")

    def __init__(self) -> None:
        super().__init__()
        self._pending = b""

    def _start_up(self) -> StartUp:
        # The empty line ends whatever the laser heard at a wrong rate.
        yield _request(scip.QUIT)._replace(data=b"\n" + scip.QUIT + b"\n")
        # Either may be refused: by a laser that speaks 2.0 already, or on USB, which has no rate.
        yield _request(scip.VERSION_2)
        if self.baud != STREAM_BAUD:
            yield _request(scip.set_baud(STREAM_BAUD))
            self.baud = STREAM_BAUD
        laser = None
        while laser is None:
            laser = scip.decode_parameters((yield _request(scip.PARAMETERS)))
        reach = laser.ares * READINGS // 720  # to the outer edge of the last degree
        steps = range(max(laser.afrt - reach, laser.amin), min(laser.afrt + reach, laser.amax) + 1)
        degrees = (np.array(steps) - laser.afrt) * 360 / laser.ares
        self._beams = np.rint(degrees + 90).astype(int).clip(0, READINGS - 1)
        self._longest = laser.dmax
        self._stream = scip.stream(steps, min(max(laser.scan // SCANS_A_MINUTE - 1, 0), 9))
        yield _request(self._stream)

    def _messages(self, now: float, data: bytes) -> list[bytes]:
        *replies, pending = (self._pending + data).split(scip.END)
        self._pending = pending[-LONGEST_REPLY:]
        return replies

    def _ranges(self, message: bytes) -> Floats | None:
        status, *lines = scip.lines_after(self._stream, message) or [b""]
        mm = scip.decode_scan(lines, len(self._beams))
        if mm is None or status != scip.checked(scip.STREAMED):
            return None
        returned = (mm >= scip.ERROR_CODES) & (mm <= self._longest)
        ranges = np.full(READINGS, np.inf)
        np.minimum.at(ranges, self._beams[returned], mm[returned] / 1000)
        return ranges


def _request(command: bytes) -> Request:
    return Request(command + b"\n", lambda reply: scip.lines_after(command, reply) is not None)

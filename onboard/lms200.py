"""The SICK LMS200 driver: starts the laser streaming and keeps it so."""

import math
from typing import NamedTuple

import numpy as np

from lingodroids.geometry import Floats, Pose
from lingodroids.kernels import kernel
from lingodroids.onboard import lms200_codec as lms
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.pioneer import LASER_POSE

READINGS = 181
PATIENCE = 2.0  # for a reply or the next scan

_CONFIG_REPLY = bytes([lms.READ_CONFIG + lms.REPLY])
# Each request, and how its reply begins. The stored configuration is only read, never rewritten.
_START_UP = (
    (lms.STOP_STREAM, lms.MODE_ACCEPTED),
    (bytes([lms.READ_CONFIG]), _CONFIG_REPLY),
    (lms.variant(READINGS), lms.VARIANT_ACCEPTED),
    (lms.START_STREAM, lms.MODE_ACCEPTED),
)


class Scan(NamedTuple):
    time: float
    ranges: Floats  # metres, right to left over 180°; inf for no return or an error code

    def points(self, robot: Pose) -> Floats:
        """Its returns, in the frame where the robot has the given pose."""
        return _points(self.ranges, *robot.then(LASER_POSE))


class LmsDriver:
    def __init__(self) -> None:
        self._deframer = Deframer(lms.FRAMING)
        self._format: lms.RangeFormat | None = None
        self._step = 0  # of the start-up, and past its end while streaming
        self._asked = False
        self._deadline = math.inf

    def receive(self, now: float, data: bytes) -> list[Scan]:
        scans = []
        for payload in self._deframer.payloads(now, data):
            if self._step < len(_START_UP):
                self._take_reply(payload)
            elif self._format:
                ranges = lms.decode_scan(payload, self._format)
                if ranges is not None and len(ranges) == READINGS:
                    scans.append(Scan(now, ranges))
                    self._deadline = now + PATIENCE
        return scans

    def transmit(self, now: float) -> bytes:
        if now >= self._deadline:
            self._step, self._asked = 0, False
        if self._asked or self._step == len(_START_UP):
            return b""
        self._asked, self._deadline = True, now + PATIENCE
        return lms.telegram(lms.TO_LASER, _START_UP[self._step][0])

    def close(self) -> bytes:
        """The last bytes to send."""
        return lms.telegram(lms.TO_LASER, lms.STOP_STREAM)

    def _take_reply(self, payload: bytes) -> None:
        expected = _START_UP[self._step][1]
        if self._asked and payload.startswith(expected):
            if expected == _CONFIG_REPLY:
                self._format = lms.range_format(payload[1:-1])
            self._step, self._asked = self._step + 1, False


@kernel
def _points(ranges: Floats, x: float, y: float, heading: float) -> Floats:
    points, count = np.empty((len(ranges), 2)), 0
    for beam in range(len(ranges)):
        if math.isfinite(ranges[beam]):
            angle = heading + math.pi * (beam / (len(ranges) - 1) - 0.5)
            points[count, 0] = x + ranges[beam] * math.cos(angle)
            points[count, 1] = y + ranges[beam] * math.sin(angle)
            count += 1
    return points[:count]

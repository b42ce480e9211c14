"""What the lasers' drivers share: find the baud rate, start the stream, and keep it going."""

import abc
import math
from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np

from lingodroids.geometry import Floats, Pose
from lingodroids.kernels import kernel
from lingodroids.onboard.pioneer import LASER_POSE
from lingodroids.planar import fan

READINGS = 181
PROBE_PATIENCE = 1.0  # at each baud rate
REPLY_PATIENCE = 3.0  # a change of mode is slow
SCAN_PATIENCE = 2.0


class Scan(NamedTuple):
    time: float
    ranges: Floats  # metres, right to left over 180°; inf for no return or an error code

    def points(self, robot: Pose) -> Floats:
        """Its returns, in the frame where the robot has the given pose."""
        return _points(self.ranges, *robot.then(LASER_POSE))


class Request(NamedTuple):
    data: bytes
    answered_by: Callable[[bytes], bool]


StartUp = Generator[Request, bytes]  # is sent each request's reply


class Scanner(abc.ABC):
    rates: tuple[int, ...]
    farewell: tuple[bytes, ...]
    _request: Request | None  # None while streaming
    _asked: bool

    def __init__(self) -> None:
        self.baud = self.rates[0]
        self.answered = False  # at this rate, since the start-up last began
        self._deadline = math.inf
        self._begin()

    def receive(self, now: float, data: bytes) -> list[Scan]:
        scans = []
        for message in self._messages(now, data):
            if self._request is None:
                if (ranges := self._ranges(message)) is not None:
                    scans.append(Scan(now, ranges))
                    self._deadline = now + SCAN_PATIENCE
            elif self._asked and self._request.answered_by(message):
                self.answered, self._asked, self._deadline = True, False, now + SCAN_PATIENCE
                try:
                    self._request = self._script.send(message)
                except StopIteration:
                    self._request = None
        return scans

    def transmit(self, now: float) -> bytes:
        if now >= self._deadline:
            if not self.answered:
                self.baud = self.rates[(self.rates.index(self.baud) + 1) % len(self.rates)]
            self.answered = False
            self._begin()
        if self._asked or self._request is None:
            return b""
        self._asked = True
        self._deadline = now + (REPLY_PATIENCE if self.answered else PROBE_PATIENCE)
        return self._request.data

    def _begin(self) -> None:
        self._script = self._start_up()
        self._request = next(self._script)
        self._asked = False

    @abc.abstractmethod
    def _start_up(self) -> StartUp:
        """The requests that end with the laser streaming. The first finds the baud rate."""

    @abc.abstractmethod
    def _messages(self, now: float, data: bytes) -> list[bytes]:
        """The messages that these bytes complete."""

    @abc.abstractmethod
    def _ranges(self, message: bytes) -> Floats | None:
        """A scan's ranges, or None if the message is not a sound scan."""


@kernel
def _points(ranges: Floats, x: float, y: float, heading: float) -> Floats:
    points, count = np.empty((len(ranges), 2)), 0
    cos, sin = fan(heading - math.pi / 2, math.pi / (len(ranges) - 1), len(ranges))
    for beam, metres in enumerate(ranges):
        if math.isfinite(metres):
            points[count, 0], points[count, 1] = x + metres * cos[beam], y + metres * sin[beam]
            count += 1
    return points[:count]

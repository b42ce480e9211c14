"""A serial port that never holds up its caller, and that reopens after an unplugged cable."""

import contextlib
import errno
import queue
import re
import termios
import threading
import time
from collections import deque
from typing import Protocol

import serial

from lingodroids.onboard.arcos_codec import FRAMING

POLL_S = 0.005
REOPEN_S = 0.25
COMMAND_GAP_S = 0.004  # the Pioneer's manual asks for 3 to 5 ms
SETTLE_S = 0.01  # ARIA's pause before it changes the rate
FAREWELL_PAUSE_S = 0.1
DRAIN_S = 1.0
BITS_PER_BYTE = 10

_BEFORE_COMMAND = re.compile(b"(?=%b)" % FRAMING.start)
_FAILURES = (OSError, ValueError, termios.error)
_CURES = {
    errno.ENOENT: "does not exist. Plug it in, or look for its name in /dev/serial/by-id.",
    errno.EACCES: "is closed to this user. Run `sudo usermod -aG dialout $USER` and log in again.",
    **dict.fromkeys(
        (errno.EAGAIN, errno.EBUSY),
        "is in use. Stop the program that has it, such as `lingodroids robot`.",
    ),
}


class Driver(Protocol):
    farewell: tuple[bytes, ...]  # the last commands, which need pauses between them

    @property
    def baud(self) -> int:
        """For the bytes that `transmit` last gave, and for what comes back."""


class Port:
    """A device's path or socket://HOST:PORT. A thread does the waiting."""

    def __init__(self, address: str) -> None:
        self.problem = f"{address} is not open yet."  # empty while it is open
        self.address = address
        self.baud = 9600
        self._arrived: deque[bytes] = deque(maxlen=1000)
        self._leaving: queue.SimpleQueue[tuple[bytes, int]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_open, daemon=True)
        self._thread.start()

    def read(self) -> bytes:
        return b"".join([self._arrived.popleft() for _ in range(len(self._arrived))])

    def write(self, data: bytes, baud: int) -> None:
        """Move to this rate once earlier bytes have left, then send. Lost if the port is shut."""
        if not self.problem and (data or baud != self.baud):
            self._leaving.put((data, baud))
        self.baud = baud

    def close(self) -> None:
        self._closing.set()
        self._thread.join(DRAIN_S)

    def _keep_open(self) -> None:
        while not self._closing.is_set():
            try:
                with serial.serial_for_url(
                    self.address, self.baud, timeout=0, write_timeout=0.5, exclusive=True
                ) as line:
                    # A velocity that was meant for the last connection must not reach this one.
                    self._leaving = queue.SimpleQueue()
                    self.problem = ""
                    self._leaving.put((b"", self.baud))
                    self._carry(line)
            except _FAILURES as error:
                self.problem = self._explain(error)
                self._closing.wait(REOPEN_S)

    def _carry(self, line: serial.Serial) -> None:
        while not (self._closing.is_set() and self._leaving.empty()):
            with contextlib.suppress(queue.Empty):
                _send(line, *self._leaving.get(timeout=POLL_S))
            if data := line.read(4096):
                self._arrived.append(data)
        line.flush()

    def _explain(self, error: Exception) -> str:
        if cure := _CURES.get(getattr(error, "errno", 0)):
            return f"{self.address} {cure}"
        cause = error.__context__ if isinstance(error.__context__, OSError) else error
        return f"{self.address} failed: {cause}. Check that name, and the cable or server."


def _send(line: serial.Serial, data: bytes, baud: int) -> None:
    if baud != line.baudrate:
        line.flush()
        time.sleep(SETTLE_S)
        line.baudrate = baud
    for command in filter(None, _BEFORE_COMMAND.split(data)):
        line.write(command)
        time.sleep(len(command) * BITS_PER_BYTE / baud + COMMAND_GAP_S)


def hang_up(port: Port, driver: Driver) -> None:
    """Leave the device at rest and ready for the next program, and close its port."""
    for command in driver.farewell:
        port.write(command, driver.baud)
        time.sleep(FAREWELL_PAUSE_S)
    port.close()

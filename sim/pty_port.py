"""An emulator's end of a pseudo-terminal, which a client opens as a serial port."""

import contextlib
import os
import termios
import tty

_RATES = {getattr(termios, f"B{baud}"): baud for baud in (9600, 19200, 38400, 57600, 115200)}
_OUTPUT_SPEED = 5


class PtyPort:
    def __init__(self) -> None:
        # Holding the client's end too keeps the pair alive from one client to the next.
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.path = os.ttyname(self._theirs)

    @property
    def baud(self) -> int:
        """The rate that the client has set, or 0 if no device here has that rate."""
        return _RATES.get(termios.tcgetattr(self._theirs)[_OUTPUT_SPEED], 0)

    def fileno(self) -> int:
        return self._ours

    def read(self) -> bytes:
        try:
            return os.read(self._ours, 4096)
        except BlockingIOError:
            return b""

    def write(self, data: bytes) -> None:
        """As on a wire, what nobody reads is lost."""
        with contextlib.suppress(BlockingIOError):
            os.write(self._ours, data)

    def close(self) -> None:
        os.close(self._ours)
        os.close(self._theirs)

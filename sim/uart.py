"""An emulated device's serial interface, through which only garbage passes at the wrong rate."""

import random


class Uart:
    def __init__(self, baud: int) -> None:
        self.baud = baud
        self._client_baud: int | None = None  # None on a line that has no rate, such as TCP
        self._outbox: list[tuple[bytes, int]] = []

    def hear(self, data: bytes, client_baud: int | None) -> bytes:
        self._client_baud = client_baud
        return self._carry(data, self.baud)

    def say(self, data: bytes) -> None:
        self._outbox.append((data, self.baud))

    def flush(self) -> bytes:
        said, self._outbox = self._outbox, []
        return b"".join([self._carry(data, baud) for data, baud in said])

    def _carry(self, data: bytes, baud: int) -> bytes:
        if self._client_baud in (None, baud) or not data:
            return data
        return random.Random(data).randbytes(len(data))

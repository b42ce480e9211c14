"""Messages between two of our own processes on one computer. Neither can hold up the other."""

import contextlib
import pickle
import socket
from typing import Any

MAX_BYTES = 1 << 17


class Pipe:
    def __init__(self, end: socket.socket) -> None:
        """One end of a connected SOCK_SEQPACKET socket that no stranger can reach."""
        self.is_open = True
        self._end = end
        end.setblocking(False)

    def send(self, message: object) -> None:
        """Lost if the other process has stopped reading."""
        with contextlib.suppress(OSError):
            self._end.send(pickle.dumps(message))

    def receive(self) -> list[Any]:
        messages = []
        with contextlib.suppress(BlockingIOError):
            with contextlib.suppress(ConnectionError):
                while data := self._end.recv(MAX_BYTES):
                    messages.append(pickle.loads(data))
            self.is_open = False
        return messages

    def close(self) -> None:
        self._end.close()

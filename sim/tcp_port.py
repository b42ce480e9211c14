"""An emulator's end of a TCP connection, for one client at a time."""

import contextlib
import socket

from lingodroids.errors import UserError
from lingodroids.link.address import split_address


class TcpPort:
    baud = None

    def __init__(self, address: str) -> None:
        try:
            self._server = socket.create_server(split_address(address))
        except (OSError, UnicodeError) as error:
            raise UserError(f"Cannot listen on {address}: {error}. Give another --tcp.") from error
        self._server.setblocking(False)
        self._client: socket.socket | None = None
        self.path = f"socket://{address}"

    @property
    def connected(self) -> bool:
        return self._client is not None

    def fileno(self) -> int:
        return (self._client or self._server).fileno()

    def read(self) -> bytes:
        with contextlib.suppress(BlockingIOError):
            if self._client is None:
                self._client, _ = self._server.accept()
                self._client.setblocking(False)
                self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            with contextlib.suppress(ConnectionError, TimeoutError):
                if data := self._client.recv(4096):
                    return data
            self._client.close()
            self._client = None
        return b""

    def write(self, data: bytes) -> None:
        if self._client:
            with contextlib.suppress(OSError):  # a client that is slow, or gone
                self._client.send(data)

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._server.close()

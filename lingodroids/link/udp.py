"""The link on a real UDP socket."""

import contextlib
import ipaddress
import socket
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from lingodroids.core import Envelope, Message
from lingodroids.errors import UserError
from lingodroids.link.address import split_address
from lingodroids.link.datagram import MAX_DATAGRAM_BYTES
from lingodroids.link.endpoint import Link

MAX_READS = 2000  # in one step, so that a flood cannot stall a core
BUFFER_BYTES = 1 << 20
CURES = {
    "bad signature": "has another key, or another name for this computer. Copy the site to it",
    "wrong version": "speaks another version of the wire protocol. Install one release on both",
}


class UdpLink:
    """Datagrams go only to the site's addresses, never back to wherever one came from."""

    def __init__(
        self,
        name: str,
        addresses: Mapping[str, str],
        key: bytes,
        vocabulary: Sequence[type[Message]],
    ) -> None:
        self._addresses = {each: _resolve(address) for each, address in addresses.items()}
        is_local = all(ipaddress.ip_address(ip).is_loopback for ip, _ in self._addresses.values())
        machine, port = self._addresses.pop(name)
        self.link = Link(name, list(self._addresses), key, vocabulary)
        self.complaints: dict[str, str] = {}  # about each peer that speaks, but not to be trusted
        self._names = {address: peer for peer, address in self._addresses.items()}
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
        try:
            # A wireless interface has no address until it has joined its network.
            self._socket.bind((machine if is_local else "", port))
        except OSError as error:
            self._socket.close()
            raise UserError(
                f"Cannot listen on UDP port {port}: {error.strerror}. "
                f"Stop any other program that runs as {name}, or change its port in the site file."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._socket.close()

    def receive(self, now: float) -> list[Envelope]:
        inbox: list[Envelope] = []
        with contextlib.suppress(OSError):  # nothing more is waiting
            for _ in range(MAX_READS):
                datagram, source = self._socket.recvfrom(MAX_DATAGRAM_BYTES + 1)
                before = [self.link.discarded[reason] for reason in CURES]
                inbox += self.link.receive(now, datagram)
                for (reason, cure), count in zip(CURES.items(), before, strict=True):
                    if self.link.discarded[reason] > count and source in self._names:
                        self.complaints[self._names[source]] = f"{self._names[source]} {cure}."
        for peer in self.link.last_heard:
            self.complaints.pop(peer, None)
        return inbox

    def send(self, now: float, mail: Iterable[Envelope]) -> None:
        """Call it on every step, as it also acknowledges and repeats."""
        for envelope in mail:
            self.link.send(envelope)
        for addressee, datagram in self.link.transmit(now):
            with contextlib.suppress(OSError):  # the network is down, which is just more loss
                self._socket.sendto(datagram, self._addresses[addressee])


def free_addresses(*names: str) -> dict[str, str]:
    with contextlib.ExitStack() as sockets:
        addresses = {}
        for name in names:
            held = sockets.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            held.bind(("127.0.0.1", 0))
            addresses[name] = "{}:{}".format(*held.getsockname())
        return addresses


def _resolve(address: str) -> tuple[str, int]:
    machine, port = split_address(address)
    try:
        return socket.gethostbyname(machine), port
    except (OSError, UnicodeError) as error:
        raise UserError(f"Cannot find the computer {machine}. Give its IPv4 address.") from error

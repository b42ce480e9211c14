"""The shells of the dialogue agents: over UDP on the wall clock, or in memory on a virtual one."""

import math
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from lingodroids.core import Envelope, Message, Output
from lingodroids.errors import UserError
from lingodroids.link import Link
from lingodroids.link.udp import UdpLink
from lingodroids.notices import Notices

PERIOD_S = 0.002
GRACE_S = 5.0  # before it says whom it is waiting for
PATIENCE_S = 30.0  # with a peer that has fallen silent
FAREWELL_S = 3.0  # the last acknowledgement may be lost, and then nobody is left to repeat it

Store = Callable[[float, Sequence[Message]], None]


class Talker(Protocol):
    """A core that lives on messages alone."""

    name: str
    has_ended: bool

    @property
    def peers(self) -> Sequence[str]: ...

    def step(self, now: float, inbox: Sequence[Envelope]) -> Output: ...

    def leave(self) -> Output: ...


def converse(
    talker: Talker,
    udp: UdpLink,
    store: Store,
    carry_on: Callable[[], bool],
    patience_s: float = PATIENCE_S,
) -> None:
    """Until it ends, or is made to leave."""
    start, notices, heard = time.monotonic(), Notices(f"{talker.name}: "), udp.link.last_heard
    while not talker.has_ended:
        time.sleep(PERIOD_S)
        now = time.monotonic() - start
        out = talker.step(now, udp.receive(now)) if carry_on() else talker.leave()
        store(now, out.records)
        udp.send(now, out.mail)
        for peer in talker.peers:
            if now - heard.get(peer, now) > patience_s:
                raise UserError(f"The {peer} has fallen silent. Check the network, and start both.")
        absent = [peer for peer in talker.peers if peer not in heard and now > GRACE_S]
        notices.show([*udp.complaints.values(), *(f"Waiting for the {peer}." for peer in absent)])
    end = now + FAREWELL_S
    while not udp.link.idle and (now := time.monotonic() - start) < end:
        udp.receive(now)
        udp.send(now, [])
        time.sleep(PERIOD_S)


class Room:
    """Cores in one process. Each has its own end of the link, and they share only datagrams."""

    def __init__(
        self,
        talkers: Sequence[Talker],
        vocabulary: Sequence[type[Message]],
        stores: Mapping[str, Store],
    ) -> None:
        key = secrets.token_bytes()
        self._ends = [(each, Link(each.name, each.peers, key, vocabulary)) for each in talkers]
        self._stores = stores
        self._in_flight: dict[str, list[bytes]] = {}

    def step(self, now: float) -> float:
        """Step each core once. The result is when to do so again."""
        deadline = math.inf
        for talker, link in self._ends:
            arrived = self._in_flight.pop(talker.name, [])
            out = talker.step(now, [each for data in arrived for each in link.receive(now, data)])
            if talker.name in self._stores:
                self._stores[talker.name](now, out.records)
            for envelope in out.mail:
                link.send(envelope)
            for addressee, datagram in link.transmit(now):
                self._in_flight.setdefault(addressee, []).append(datagram)
            deadline = min(deadline, out.deadline, link.deadline)
        return now if self._in_flight else max(now, deadline)

    def settle(self, clock: Callable[[], float]) -> None:
        """Step until nothing more is due."""
        while self.step(now := clock()) == now:
            pass

    def run(self, until: Callable[[], bool]) -> None:
        """On a virtual clock, which stands still while the cores think."""
        now = 0.0
        while not until():
            now = self.step(now)

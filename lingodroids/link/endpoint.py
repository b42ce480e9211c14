"""One endpoint of the link: envelopes on one side, datagrams on the other, and no I/O."""

import math
import secrets
from collections import Counter
from collections.abc import Callable, Sequence

import msgspec

from lingodroids.core import Envelope, Lane, Message, decoder_of
from lingodroids.errors import UserError
from lingodroids.link.datagram import (
    FRAGMENT_BYTES,
    MAX_NAME_BYTES,
    Discard,
    Hello,
    decode,
    seal,
    unseal,
)
from lingodroids.link.lanes import QueueFull
from lingodroids.link.peer import Peer


class Link:
    """Delivers each message once, and in order within its lane, however datagrams fare."""

    def __init__(
        self,
        name: str,
        peers: Sequence[str],
        key: bytes,
        vocabulary: Sequence[type[Message]],
        nonce: Callable[[int], bytes] = secrets.token_bytes,
    ) -> None:
        for endpoint in (name, *peers):
            if len(endpoint.encode()) > MAX_NAME_BYTES:
                raise UserError(f"The name {endpoint} is over {MAX_NAME_BYTES} bytes. Shorten it.")
        self.deadline = math.inf  # transmit by then; -inf means at once
        self.discarded: Counter[str] = Counter()  # by reason
        self.last_heard: dict[str, float] = {}  # when fresh data last came from each peer
        self._name = name
        self._key = key
        self._peers = {peer: Peer(name, nonce) for peer in peers}
        self._messages = decoder_of(vocabulary)

    @property
    def idle(self) -> bool:
        """Whether every message sent has been acknowledged."""
        return all(peer.idle for peer in self._peers.values())

    def send(self, envelope: Envelope) -> None:
        """Queue a message. A full lane drops telemetry, but raises QueueFull for control."""
        peer, encoded = self._peers[envelope.peer], msgspec.msgpack.encode(envelope.message)
        try:
            if envelope.lane is not Lane.BEAT:
                peer.outboxes[envelope.lane].push(encoded)
            elif len(encoded) <= FRAGMENT_BYTES:
                peer.beat = encoded
            else:
                raise ValueError(f"A beat of {len(encoded)} bytes is over {FRAGMENT_BYTES}.")
        except QueueFull:
            if envelope.lane is Lane.CONTROL:
                raise
            self.discarded["queue full"] += 1
        self.deadline = -math.inf

    def receive(self, now: float, datagram: bytes) -> list[Envelope]:
        """The verified messages that this datagram completes. Any bytes at all are safe."""
        envelopes = []
        try:
            packet = unseal(self._key, self._name, datagram)
            if (peer := self._peers.get(packet.sender)) is None:
                raise Discard("unknown sender")
            self.deadline = -math.inf
            if isinstance(packet, Hello):
                peer.greet(packet)
                return []
            completed = peer.accept(packet)
        except Discard as reason:
            self.discarded[str(reason)] += 1
            return []
        self.last_heard[packet.sender] = now
        for lane, encoded in completed:
            try:
                message = decode(self._messages, encoded, "unknown message")
                envelopes.append(Envelope(packet.sender, message, lane))
            except Discard as reason:
                self.discarded[str(reason)] += 1
        return envelopes

    def transmit(self, now: float) -> list[tuple[str, bytes]]:
        """The datagrams to send now, each with its addressee, and telemetry last."""
        if now < self.deadline:
            return []
        first: list[tuple[str, bytes]] = []
        last: list[tuple[str, bytes]] = []
        self.deadline = math.inf
        for name, peer in self._peers.items():
            if (deadline := peer.deadline) <= now:
                for datagrams, packets in zip((first, last), peer.due(now), strict=True):
                    datagrams += [(name, seal(self._key, name, packet)) for packet in packets]
                deadline = peer.deadline
            self.deadline = min(self.deadline, deadline)
        return first + last

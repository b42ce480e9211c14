"""What one endpoint knows of another: which life it is in, and what is fresh from it.

A life is a random number that an endpoint draws when it starts. We believe in a peer's life once
it echoes our challenge, and then draw a new challenge, so no earlier life can ever come back.
Data names both lives, which shuts out replays across restarts; a counter shuts out the rest.
"""

import math
from collections import deque
from collections.abc import Callable

from lingodroids.core import Lane
from lingodroids.link.datagram import NONCE_BYTES, Data, Discard, Fragment, Hello, Packet
from lingodroids.link.lanes import RETRY_S, Inbox, Outbox

REPLAY_WINDOW = 1024
MAX_OWED_HELLOS = 8
LANES = Lane.CONTROL, Lane.TELEMETRY


class ReplayGuard:
    """Admits each counter once, even out of order."""

    def __init__(self) -> None:
        self._newest = -1
        self._seen = 0  # bit n stands for the counter n before the newest

    def admit(self, counter: int) -> None:
        if counter > self._newest:
            advance = min(counter - self._newest, REPLAY_WINDOW)
            self._seen = (self._seen << advance) & ((1 << REPLAY_WINDOW) - 1)
            self._newest = counter
        age = self._newest - counter
        if age >= REPLAY_WINDOW or self._seen >> age & 1:
            raise Discard("replay")
        self._seen |= 1 << age


class Peer:
    def __init__(self, our_name: str, nonce: Callable[[int], bytes]) -> None:
        self.outboxes = [Outbox(lane) for lane in LANES]
        self.beat: bytes | None = None  # the newest, until it is sent
        self._last_beat: int
        self._our_name = our_name
        self._our_life = nonce(NONCE_BYTES)
        self._nonce = nonce
        self._owed_hellos: deque[Hello] = deque(maxlen=MAX_OWED_HELLOS)
        self._greet_at = -math.inf
        self._begin(None)

    @property
    def idle(self) -> bool:
        return all(outbox.empty for outbox in self.outboxes)

    @property
    def deadline(self) -> float:
        if self._owed_hellos or self._owes_ack:
            return -math.inf
        if self._life is None:
            return self._greet_at if self._has_news else math.inf
        return -math.inf if self.beat else min([outbox.deadline for outbox in self.outboxes])

    @property
    def _has_news(self) -> bool:
        return self.beat is not None or not self.idle

    def greet(self, hello: Hello) -> None:
        if hello.life != self._life and hello.echo == self._challenge:
            self._begin(hello.life)
        if hello.challenge:
            self._owe_hello(None if hello.life == self._life else self._challenge, hello.challenge)

    def accept(self, data: Data) -> list[tuple[Lane, bytes]]:
        """The encoded messages that this packet completes."""
        if data.life != self._life or data.addressee_life != self._our_life:
            # A replay looks just like a restart, and only a challenge can tell them apart.
            self._owe_hello(self._challenge, None)
            raise Discard("wrong life")
        self._guard.admit(data.counter)
        for outbox, ack in zip(self.outboxes, data.acks, strict=True):
            outbox.acknowledge(ack)
        if data.fragment is None:
            return []
        lane = data.fragment.lane
        if lane is Lane.BEAT:
            if data.counter < self._last_beat:
                return []
            self._last_beat = data.counter
            return [(lane, data.fragment.payload)]
        self._owes_ack = True
        return [(lane, message) for message in self._inboxes[lane].accept(data.fragment)]

    def due(self, now: float) -> tuple[list[Packet], list[Packet]]:
        """The packets to send now: the urgent ones, and the telemetry."""
        if self._life is None and self._has_news and self._greet_at <= now:
            self._owe_hello(self._challenge, None)
            self._greet_at = now + RETRY_S
        urgent: list[Packet] = [*self._owed_hellos]
        telemetry: list[Packet] = []
        self._owed_hellos.clear()
        if self._life is not None:
            if self.beat:
                urgent.append(self._data(self._life, Fragment(Lane.BEAT, 0, True, self.beat)))
                self.beat = None
            for outbox, packets in zip(self.outboxes, (urgent, telemetry), strict=True):
                while outbox.deadline <= now:
                    packets.append(self._data(self._life, outbox.take(now)))
            if self._owes_ack:
                urgent.append(self._data(self._life, None))
        return urgent, telemetry

    def _begin(self, life: bytes | None) -> None:
        self._life = life
        self._challenge = self._nonce(NONCE_BYTES)
        self._guard = ReplayGuard()
        self._counter = 0
        self._last_beat = 0
        self._owes_ack = False
        self._inboxes: list[Inbox] = [Inbox() for _ in LANES]
        for outbox in self.outboxes:
            outbox.rewind()

    def _owe_hello(self, challenge: bytes | None, echo: bytes | None) -> None:
        hello = Hello(self._our_name, self._our_life, challenge, echo)
        if hello not in self._owed_hellos:
            self._owed_hellos.append(hello)

    def _data(self, life: bytes, fragment: Fragment | None) -> Data:
        self._counter += 1
        self._owes_ack = False
        control, telemetry = self._inboxes
        acks = (control.ack, telemetry.ack)
        return Data(self._our_name, self._our_life, life, self._counter, acks, fragment)

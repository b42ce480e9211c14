"""The two ends of a lane, which numbers fragments and repeats them until acknowledged."""

import math
from collections import deque

from lingodroids.core import Lane
from lingodroids.link.datagram import FRAGMENT_BYTES, MAX_DATAGRAM_BYTES, WINDOW, Ack, Fragment

RETRY_S = 0.25  # just over a round trip between cores that step every 100 ms
BYTES_PER_S = {Lane.CONTROL: math.inf, Lane.TELEMETRY: 200_000}
BURST_S = 0.1  # how much unused rate a lane may save up
MAX_OVERHEAD_BYTES = MAX_DATAGRAM_BYTES - FRAGMENT_BYTES
MAX_MESSAGE_BYTES = 4 * 2**20
MAX_QUEUED_FRAGMENTS = 16_384


class QueueFull(Exception):
    """A peer has left too much unacknowledged for another message to be accepted."""


class Outbox:
    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        # A message stays until all of it is acknowledged, as a restarted peer needs it whole.
        self._queue: deque[tuple[bool, bytes]] = deque()
        self._paced_until = -math.inf
        self.rewind()

    def rewind(self) -> None:
        """Number the queue from zero, with nothing sent yet."""
        self._head = self._acknowledged = self._unsent = 0
        self._retry_at: dict[int, float] = {}  # by sequence number, soonest first

    @property
    def empty(self) -> bool:
        return not self._queue

    @property
    def deadline(self) -> float:
        if not self._queue:
            return math.inf
        if self._unsent < min(self._head + len(self._queue), self._acknowledged + WINDOW):
            return self._paced_until
        for retry_at in self._retry_at.values():
            return max(retry_at, self._paced_until)
        return math.inf

    def push(self, message: bytes) -> None:
        if len(message) > MAX_MESSAGE_BYTES:
            raise ValueError(f"A message of {len(message)} bytes is over {MAX_MESSAGE_BYTES}.")
        starts = range(0, len(message), FRAGMENT_BYTES)
        if len(self._queue) + len(starts) > MAX_QUEUED_FRAGMENTS:
            raise QueueFull(f"{len(self._queue)} fragments wait in the {self._lane.name} lane.")
        for start in starts:
            self._queue.append((start == starts[-1], message[start : start + FRAGMENT_BYTES]))

    def take(self, now: float) -> Fragment:
        """The next fragment to send, once the deadline has come. Retries go first."""
        sequence, retry_at = next(iter(self._retry_at.items()), (0, math.inf))
        if retry_at <= now:
            del self._retry_at[sequence]
        else:
            sequence = self._unsent
            self._unsent += 1
        self._retry_at[sequence] = now + RETRY_S
        last, payload = self._queue[sequence - self._head]
        airtime = (len(payload) + MAX_OVERHEAD_BYTES) / BYTES_PER_S[self._lane]
        self._paced_until = max(self._paced_until, now - BURST_S) + airtime
        return Fragment(self._lane, sequence, last, payload)

    def acknowledge(self, ack: Ack) -> None:
        if not (self._queue and self._acknowledged <= ack.expected <= self._unsent):
            return
        while self._acknowledged < ack.expected:
            self._retry_at.pop(self._acknowledged, None)
            last, _ = self._queue[self._acknowledged - self._head]
            self._acknowledged += 1
            while last and self._head < self._acknowledged:
                self._queue.popleft()
                self._head += 1
        early = int.from_bytes(ack.early, "little")
        for offset in range(1, early.bit_length()):
            if early >> offset & 1:
                self._retry_at.pop(ack.expected + offset, None)


class Inbox:
    def __init__(self) -> None:
        self.ack = Ack(0, b"")
        self._early: dict[int, Fragment] = {}
        self._partial = bytearray()

    def accept(self, fragment: Fragment) -> list[bytes]:
        """The messages that this fragment completes, in order."""
        expected = self.ack.expected
        if not expected <= fragment.sequence < expected + WINDOW:
            return []
        self._early[fragment.sequence] = fragment
        early = int.from_bytes(self.ack.early, "little") | 1 << (fragment.sequence - expected)
        messages = []
        while ready := self._early.pop(expected, None):
            expected += 1
            early >>= 1
            # An oversized message loses its end, and so fails to decode.
            self._partial += ready.payload[: MAX_MESSAGE_BYTES - len(self._partial)]
            if ready.last:
                messages.append(bytes(self._partial))
                self._partial.clear()
        self.ack = Ack(expected, early.to_bytes((early.bit_length() + 7) // 8, "little"))
        return messages

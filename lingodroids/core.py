"""The shape that every core shares: time and arrivals in, an `Output` out, and no I/O."""

import enum
import functools
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec


class Message(msgspec.Struct, frozen=True, tag=True):
    """Anything that travels on the link or is stored in a log. Its class name is its tag."""


def decoder_of(vocabulary: Sequence[type[Message]]) -> msgspec.msgpack.Decoder[Message]:
    """For messages as they are on the wire."""
    return msgspec.msgpack.Decoder(functools.reduce(operator.or_, vocabulary))


class Lane(enum.IntEnum):
    CONTROL = 0
    TELEMETRY = 1  # rate-limited, and sent behind control traffic
    BEAT = 2  # sent once, and never after a newer one: a late heartbeat would be a lie


class Envelope(NamedTuple):
    peer: str  # the addressee on the way out, the verified sender on the way in
    message: Message
    lane: Lane = Lane.CONTROL


@dataclass
class Output:
    """What one step asks of its shell, which stores the records before it sends the mail."""

    mail: list[Envelope] = field(default_factory=list)
    records: list[Message] = field(default_factory=list)
    deadline: float = math.inf  # step again by then, even if nothing arrives

    def send(self, peer: str, message: Message, lane: Lane = Lane.CONTROL) -> None:
        self.mail.append(Envelope(peer, message, lane))

    def log(self, record: Message) -> None:
        self.records.append(record)

    def wake(self, time: float) -> None:
        self.deadline = min(self.deadline, time)

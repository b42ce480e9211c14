"""The bytes of one datagram: a preamble, a msgpack packet and a signature."""

import functools
import hmac
from typing import Annotated

import msgspec

from lingodroids.core import Lane

MAGIC = b"LD"
VERSION = 1
PREAMBLE = MAGIC + bytes([VERSION])
SIGNATURE_BYTES = 16
NONCE_BYTES = 8
MAX_NAME_BYTES = 32
MAX_DATAGRAM_BYTES = 1200  # QUIC's choice too: it crosses IPv6 and tunnels in one piece
FRAGMENT_BYTES = 1024
WINDOW = 128  # fragments in flight in a lane

Nonce = Annotated[bytes, msgspec.Meta(min_length=NONCE_BYTES, max_length=NONCE_BYTES)]
Serial = Annotated[int, msgspec.Meta(ge=0)]


class Discard(Exception):
    """What arrived is unusable, for the short reason given."""


class Hello(msgspec.Struct, frozen=True, array_like=True, tag=0):
    sender: str
    life: Nonce
    challenge: Nonce | None
    echo: Nonce | None


class Ack(msgspec.Struct, frozen=True, array_like=True):
    expected: Serial  # every earlier fragment has arrived
    early: Annotated[bytes, msgspec.Meta(max_length=WINDOW // 8)]  # bit n: so has expected + n


class Fragment(msgspec.Struct, frozen=True, array_like=True):
    lane: Lane
    sequence: Serial
    last: bool
    payload: Annotated[bytes, msgspec.Meta(max_length=FRAGMENT_BYTES)]


class Data(msgspec.Struct, frozen=True, array_like=True, tag=1):
    sender: str
    life: Nonce
    addressee_life: Nonce
    counter: Serial
    acks: tuple[Ack, Ack]  # by lane
    fragment: Fragment | None


Packet = Hello | Data
_PACKETS: msgspec.msgpack.Decoder[Packet] = msgspec.msgpack.Decoder(Packet)


def seal(key: bytes, addressee: str, packet: Packet) -> bytes:
    signed = PREAMBLE + msgspec.msgpack.encode(packet)
    return signed + _signature(key, addressee, signed)


def unseal(key: bytes, addressee: str, datagram: bytes) -> Packet:
    """The packet inside. Nothing is parsed until the signature is known to be good."""
    signed, signature = datagram[:-SIGNATURE_BYTES], datagram[-SIGNATURE_BYTES:]
    if len(signed) <= len(PREAMBLE) or len(datagram) > MAX_DATAGRAM_BYTES:
        raise Discard("wrong size")
    if not signed.startswith(PREAMBLE):
        raise Discard("wrong version" if signed.startswith(MAGIC) else "wrong protocol")
    if not hmac.compare_digest(signature, _signature(key, addressee, signed)):
        raise Discard("bad signature")
    return decode(_PACKETS, signed[len(PREAMBLE) :], "malformed packet")


def decode[Decoded](decoder: msgspec.msgpack.Decoder[Decoded], data: bytes, reason: str) -> Decoded:
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Discard(reason) from error


def _signature(key: bytes, addressee: str, signed: bytes) -> bytes:
    signature = _signer(key, addressee).copy()
    signature.update(signed)
    return signature.digest()[:SIGNATURE_BYTES]


@functools.lru_cache
def _signer(key: bytes, addressee: str) -> hmac.HMAC:
    """Setting one up takes longer than signing a datagram."""
    name = addressee.encode()
    return hmac.new(key, bytes([len(name)]) + name, "sha256")

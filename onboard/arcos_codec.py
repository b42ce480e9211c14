"""ARCOS frames, commands and status packets, in the controller's own units."""

import enum
import functools
import math
import struct
from typing import NamedTuple

from lingodroids.errors import UserError
from lingodroids.onboard.deframer import CHECK_SIZE, Framing

HEADING_UNIT = math.tau / 4096
POSITION_WRAP = 1 << 15  # some firmware wraps at 16 bits, so only the low 15 are trusted
TURN_PER_WHEEL_SPEED = 0.0056  # rad/s for each mm/s by which a wheel leads the axle's centre
MAX_ARGUMENT = 32767

SIP_STOPPED, SIP_MOVING = 0x32, 0x33
ENCODER_PACKET = 0x90
NEVER, ONCE, ALWAYS = range(3)  # ENCODER's argument
BAUD_RATES = (9600, 19200, 38400, 57600, 115200)  # by HOSTBAUD's argument
AUTOBAUD = 2  # in CONFIG: the rate may be changed, and reverts on closing

# Bits of a SIP's stall word, then of its flags.
WHEELS_STALLED = 0x0101
FIRST_REAR_BUMPER, FIRST_FRONT_BUMPER = 1, 9
MOTORS_ON, SONAR_ON, STOP_PRESSED = 0x01, 0x06, 0x20

_START = b"\xfa\xfb"
_POSITIVE, _NEGATIVE = 0x3B, 0x1B
_COMMAND = struct.Struct("<BBH")
_SIP_HEAD = struct.Struct("<BHHhhhBH2xHxB")
_SONAR_READING = struct.Struct("<BH")
_SIP_TAIL = struct.Struct("<5xHxh2x")
_ENCODERS = struct.Struct("<Bii")
_BATTERY_AT, _ROTATION_AT = 5, 8  # in the tail, which older firmware cuts short

_METRES_PER_UNIT = {
    "p3dx": 0.000485,
    "p3dx-sh": 0.001,
    "p3dx-sh-lms1xx": 0.001,
    "p3dx-sh-lms500": 0.001,
}


class Command(enum.IntEnum):
    """Until the handshake ends, 0, 1 and 2 are its three steps."""

    PULSE = 0
    OPEN = 1
    CLOSE = 2
    ENABLE = 4
    SETA = 5
    SETV = 6
    SETO = 7
    MOVE = 8
    ROTATE = 9
    SETRV = 10
    VEL = 11
    HEAD = 12
    DHEAD = 13
    CONFIG = 18
    ENCODER = 19
    RVEL = 21
    SETRA = 23
    SONAR = 28
    STOP = 29
    VEL2 = 32
    HOSTBAUD = 50
    E_STOP = 55


LAST_SYNC = 2


class Sip(NamedTuple):
    """The standard server information packet."""

    x: int
    y: int
    heading: int
    left: int  # mm/s
    right: int
    decivolts: int
    stall: int
    flags: int
    sonar: list[tuple[int, int]]  # disc, mm
    rotation: int | None  # 0.1 deg/s


def position_unit(subtype: str) -> float:
    """Metres for each unit of a SIP's x and y."""
    if subtype.lower() not in _METRES_PER_UNIT:
        raise UserError(
            f"The robot's subtype is {subtype!r}, whose odometry scale is unknown. "
            f"Connect a Pioneer 3-DX: {', '.join(_METRES_PER_UNIT)}."
        )
    return _METRES_PER_UNIT[subtype.lower()]


def _checksum(payload: bytes) -> bytes:
    """The sum of its big-endian words, and any last byte by exclusive or."""
    total = ((sum(payload[:-1:2]) << 8) + sum(payload[1::2])) & 0xFFFF
    return (total ^ payload[-1] if len(payload) % 2 else total).to_bytes(CHECK_SIZE, "big")


FRAMING = Framing(
    start=_START,
    header_size=3,
    payload_size=lambda header: header[2] - CHECK_SIZE,
    check=lambda framed: _checksum(framed[3:]),
)


def frame(payload: bytes) -> bytes:
    return _START + bytes([len(payload) + CHECK_SIZE]) + payload + _checksum(payload)


@functools.lru_cache(maxsize=1024)
def command(number: int, argument: int | None = None) -> bytes:
    """A whole frame. Its argument travels as a sign and a magnitude."""
    if argument is None:
        return frame(bytes([number]))
    sign = _NEGATIVE if argument < 0 else _POSITIVE
    return frame(_COMMAND.pack(number, sign, min(abs(argument), MAX_ARGUMENT)))


STOP, CLOSE = command(Command.STOP), command(Command.CLOSE, 1)


def decode_command(payload: bytes) -> tuple[int, int]:
    """The number and the integer argument, which is 0 if there is none."""
    if len(payload) < _COMMAND.size or payload[1] not in (_POSITIVE, _NEGATIVE):
        return payload[0], 0
    number, sign, magnitude = _COMMAND.unpack_from(payload)
    return number, -magnitude if sign == _NEGATIVE else magnitude


def encode_identity(name: str, robot_type: str, subtype: str) -> bytes:
    return bytes([LAST_SYNC]) + f"{name}\0{robot_type}\0{subtype}\0".encode("latin-1")


def decode_subtype(identity: bytes) -> str | None:
    strings = identity[1:].decode("latin-1").split("\0")
    return strings[2] if len(strings) > 2 else None


def encode_encoders(left: int, right: int) -> bytes:
    return _ENCODERS.pack(ENCODER_PACKET, left, right)


def decode_encoders(payload: bytes) -> tuple[int, int] | None:
    if payload[0] != ENCODER_PACKET or len(payload) < _ENCODERS.size:
        return None
    _, left, right = _ENCODERS.unpack_from(payload)
    return left, right


def encode_sip(sip: Sip) -> bytes:
    x, y, heading, left, right, decivolts, stall, flags, sonar, rotation = sip
    kind = SIP_MOVING if left or right else SIP_STOPPED
    head = _SIP_HEAD.pack(
        kind, x, y, heading, left, right, min(decivolts, 255), stall, flags, len(sonar)
    )
    readings = b"".join([_SONAR_READING.pack(*reading) for reading in sonar])
    tail = _SIP_TAIL.pack(decivolts, rotation or 0)
    return head + readings + (tail[:_ROTATION_AT] if rotation is None else tail)


def decode_sip(payload: bytes) -> Sip | None:
    """The packet, or None if the payload is something else."""
    if len(payload) < _SIP_HEAD.size or payload[0] not in (SIP_STOPPED, SIP_MOVING):
        return None
    _, x, y, heading, left, right, decivolts, stall, flags, count = _SIP_HEAD.unpack_from(payload)
    tail_at = _SIP_HEAD.size + count * _SONAR_READING.size
    # If the count overruns the packet, nothing after it can be trusted.
    readings = payload[_SIP_HEAD.size : tail_at] if tail_at <= len(payload) else b""
    tail = payload[tail_at:]
    fine_decivolts, rotation = _SIP_TAIL.unpack_from(tail.ljust(_SIP_TAIL.size, b"\0"))
    return Sip(
        x,
        y,
        heading,
        left,
        right,
        fine_decivolts if len(tail) >= _BATTERY_AT + 2 else decivolts,
        stall,
        flags,
        list(_SONAR_READING.iter_unpack(readings)),
        rotation if len(tail) >= _ROTATION_AT + 2 else None,
    )

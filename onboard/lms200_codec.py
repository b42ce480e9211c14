"""SICK LMS200 telegrams. A payload is a command and its data; a reply's ends in a status byte."""

import struct
from typing import NamedTuple

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats, Ints
from lingodroids.kernels import kernel
from lingodroids.onboard.deframer import CHECK_SIZE, Framing

TO_LASER, TO_HOST = 0x00, 0x80

SET_MODE, STATUS, SET_VARIANT, READ_CONFIG = 0x20, 0x31, 0x3B, 0x74
REPLY = 0x80  # added to the command that is answered
SCAN = 0xB0

START_STREAM = bytes([SET_MODE, 0x24])
STOP_STREAM = bytes([SET_MODE, 0x25])
SET_BAUD = {
    baud: bytes([SET_MODE, code])
    for baud, code in {9600: 0x42, 19200: 0x41, 38400: 0x40, 500_000: 0x48}.items()
}
MODE_ACCEPTED = bytes([SET_MODE + REPLY, 0])
VARIANT_ACCEPTED = bytes([SET_VARIANT + REPLY, 1])

_HEADER = struct.Struct("<BBH")
_START = 0x02
_ADDRESSES = (TO_LASER, TO_HOST, TO_HOST + 1)
_MAX_PAYLOAD = 1024  # above the longest scan, so that a false header is soon given up
_SCAN_HEAD = struct.Struct("<BH")
_COUNT_MASK, _UNIT_SHIFT = 0x3FF, 14
_SEVERITY_MASK, _ERROR = 0x07, 3

_MODE_AT, _UNIT_AT = 5, 6
_RANGE_BITS = (13, 13, 13, 14, 14, 15, 15)  # by mode; the bits above are flags
_UNITS_PER_METRE = (100, 1000)
_ERROR_CODES = 9  # the highest values of a range: 0x1FF7 and up in 13 bits


class RangeFormat(NamedTuple):
    bits: int
    unit: int  # 0 for cm, 1 for mm

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1


def range_format(config: bytes) -> RangeFormat:
    """How a laser with this stored configuration writes its ranges."""
    mode, unit = config.ljust(_UNIT_AT + 1, b"\xff")[_MODE_AT : _UNIT_AT + 1]
    if mode >= len(_RANGE_BITS) or unit >= len(_UNITS_PER_METRE):
        raise UserError(
            f"The laser's stored configuration has measuring mode {mode} and unit {unit}. "
            "Store a mode from 0 to 6, in cm or mm."
        )
    return RangeFormat(_RANGE_BITS[mode], unit)


@kernel
def _crc(data: bytes) -> int:
    crc = pair = 0
    for byte in data:
        pair = (pair << 8 | byte) & 0xFFFF
        crc = (crc << 1 & 0xFFFF) ^ (0x8005 if crc & 0x8000 else 0) ^ pair
    return crc


def _check(framed: bytes) -> bytes:
    return _crc(framed).to_bytes(CHECK_SIZE, "little")


def _payload_size(header: bytes) -> int:
    _, address, size = _HEADER.unpack(header)
    return size if address in _ADDRESSES and size <= _MAX_PAYLOAD else 0


FRAMING = Framing(bytes([_START]), _HEADER.size, _payload_size, _check)


def telegram(address: int, payload: bytes) -> bytes:
    framed = _HEADER.pack(_START, address, len(payload)) + payload
    return framed + _check(framed)


def variant(readings: int) -> bytes:
    """The request for this many readings over 180 degrees."""
    return struct.pack("<BHH", SET_VARIANT, 180, 180 * 100 // (readings - 1))


def encode_scan(ranges: Floats, form: RangeFormat) -> bytes:
    """A scan's payload up to its status byte. A range that does not fit becomes an error code."""
    counts = np.empty(len(ranges), "<u2")
    _count(counts, ranges, _UNITS_PER_METRE[form.unit], form.mask)
    return _SCAN_HEAD.pack(SCAN, form.unit << _UNIT_SHIFT | len(ranges)) + counts.tobytes()


@kernel
def _count(counts: Ints, ranges: Floats, per_metre: int, mask: int) -> None:
    for beam, metres in enumerate(ranges):
        count = metres * per_metre + 0.5
        counts[beam] = max(count, 0) if count < mask else mask


def decode_scan(payload: bytes, form: RangeFormat) -> Floats | None:
    """Metres, with inf for an error code. None unless it is a whole scan from a healthy laser."""
    if payload[0] != SCAN or len(payload) <= _SCAN_HEAD.size:
        return None
    count = _SCAN_HEAD.unpack_from(payload)[1] & _COUNT_MASK
    if len(payload) <= _SCAN_HEAD.size + 2 * count or payload[-1] & _SEVERITY_MASK >= _ERROR:
        return None
    ranges = np.empty(count)
    _measure(ranges, payload[_SCAN_HEAD.size :], _UNITS_PER_METRE[form.unit], form.mask)
    return ranges


@kernel
def _measure(ranges: Floats, data: bytes, per_metre: int, mask: int) -> None:
    for beam in range(len(ranges)):
        count = (data[2 * beam] | data[2 * beam + 1] << 8) & mask
        ranges[beam] = np.inf if count > mask - _ERROR_CODES else count / per_metre

"""SCIP 2.0, which Hokuyo's URG lasers speak. A reply is lines of text, and then an empty one."""

from typing import NamedTuple

import numpy as np

from lingodroids.geometry import Ints

END = b"\n\n"
QUIT, VERSION_2, PARAMETERS = b"QT", b"SCIP2.0", b"PP"
ACCEPTED, STREAMED = b"00", b"99"
LINE_LENGTH = 64
ERROR_CODES = 20  # the ranges below this
_ZERO = ord("0")
_SHIFTS = np.array([12, 6, 0])  # a range is three characters of six bits


class Parameters(NamedTuple):
    """Named as in the reply to PP. The defaults are a URG-04LX's."""

    dmin: int = 20  # mm
    dmax: int = 5600
    ares: int = 1024  # steps in a turn
    amin: int = 44
    amax: int = 725
    afrt: int = 384  # the step that points ahead
    scan: int = 600  # turns a minute


def checked(text: bytes, separator: bytes = b"") -> bytes:
    return text + separator + bytes([sum(text) % 64 + _ZERO])


def set_baud(baud: int) -> bytes:
    return b"SS%06d" % baud


def stream(steps: range, skipped_turns: int) -> bytes:
    """The request for endless scans, with a range for every step."""
    return b"MD%04d%04d01%d00" % (steps[0], steps[-1], skipped_turns)


def encode_reply(echo: bytes, status: bytes, *lines: bytes) -> bytes:
    return b"\n".join([echo, checked(status), *lines]) + END


def lines_after(echo: bytes, reply: bytes) -> list[bytes] | None:
    """The status line and the rest, if this is the reply's echo. Noise may come before it."""
    _, found, rest = reply.rpartition(echo + b"\n")
    return rest.split(b"\n") if found else None


def encode_parameters(parameters: Parameters) -> list[bytes]:
    fields = parameters._asdict().items()
    return [checked(f"{name.upper()}:{value}".encode(), b";") for name, value in fields]


def decode_parameters(reply: bytes) -> Parameters | None:
    """None unless they are all there, and could be a laser's."""
    values = {}
    for line in reply.split(b"\n"):
        name, _, value = line[:-2].partition(b":")
        if line == checked(line[:-2], b";") and value.isdigit() and len(value) < 7:
            values[name.decode("latin-1").lower()] = int(value)
    if not values.keys() >= set(Parameters._fields):
        return None
    laser = Parameters(*(values[name] for name in Parameters._fields))
    return laser if laser.amin <= laser.afrt <= laser.amax < 10_000 and laser.ares else None


def encode_scan(milliseconds: int, ranges: Ints) -> list[bytes]:
    """The lines after the status."""
    stamp = bytes((milliseconds >> shift) % 64 + _ZERO for shift in (18, 12, 6, 0))
    text = ((ranges[:, None] >> _SHIFTS) % 64 + _ZERO).astype(np.uint8).tobytes()
    lines = [text[at : at + LINE_LENGTH] for at in range(0, len(text), LINE_LENGTH)]
    return [checked(line) for line in (stamp, *lines)]


def decode_scan(lines: list[bytes], count: int) -> Ints | None:
    """Millimetres from the lines after the status, or None if any is damaged."""
    if any(line != checked(line[:-1]) for line in lines):
        return None
    digits = np.frombuffer(b"".join(line[:-1] for line in lines[1:]), np.uint8) - np.uint8(_ZERO)
    if len(digits) != len(_SHIFTS) * count or (digits >= 64).any():
        return None
    ranges: Ints = (digits.reshape(-1, len(_SHIFTS)) << _SHIFTS).sum(axis=1)
    return ranges

"""Finds checked frames in a serial stream that may be split anywhere and may hold noise."""

import math
from collections.abc import Callable
from typing import NamedTuple

CHECK_SIZE = 2
# ARIA abandons a frame after 100 ms, but our ports may be read only that often.
MAX_GAP = 0.25


class Framing(NamedTuple):
    """A frame is a header that gives its length, a payload, and two check bytes."""

    start: bytes
    header_size: int
    payload_size: Callable[[bytes], int]  # given a header; under 1 if it cannot be one
    check: Callable[[bytes], bytes]  # given the header and the payload


class Deframer:
    def __init__(self, framing: Framing) -> None:
        self._framing = framing
        self._pending = b""
        self._last_arrival = -math.inf

    def payloads(self, now: float, data: bytes) -> list[bytes]:
        """The payloads, never empty, of the frames that these bytes complete."""
        if not data:
            return []
        start, header_size, payload_size, check = self._framing
        stream = self._pending + data if now - self._last_arrival <= MAX_GAP else data
        payloads = []
        at = 0
        while at + header_size <= len(stream):
            body = at + header_size
            size = payload_size(stream[at:body]) if stream.startswith(start, at) else 0
            end = body + size
            if size > 0 and end + CHECK_SIZE > len(stream):
                break
            if size > 0 and stream.startswith(check(stream[at:end]), end):
                payloads.append(stream[body:end])
                at = end + CHECK_SIZE
            else:
                at += 1  # a true frame may begin inside a false one
        self._pending, self._last_arrival = stream[at:], now
        return payloads

"""Finds an ARCOS server: hunts for its baud rate, closes it if it was left open, shakes hands."""

import itertools
import math

from lingodroids.onboard import arcos_codec as arcos
from lingodroids.onboard.arcos_codec import CLOSE, STOP, command

LIKELY_RATES = (9600, 38400, 9600, 115200, 19200, 57600)
LISTEN = 0.25  # an open server sends a SIP in this time
FIRST_PATIENCE = 0.5  # for the first echo, at each rate
PATIENCE = 1.0  # ARIA's wait for a reply, and for a server to finish closing
SPARED = 30.0


class Search:
    """An open server takes the first step for a PULSE, and resumes its old motion.

    So a search listens before it speaks. If it is for a server that fell silent, it sends STOP
    first instead, and for a time no CLOSE, which would lose that server's odometry.
    """

    def __init__(self, rates: tuple[int, ...] = LIKELY_RATES, lost_at: float | None = None) -> None:
        self._rates = itertools.cycle(rates)
        self.baud = self._next_baud = next(self._rates)
        self._lost_at = lost_at
        self._step = 0
        self._due: float | None = None  # inf while a reply is awaited
        self._deadline = math.inf
        self._closing_until = -math.inf
        self._must_close = False

    def close_server(self) -> None:
        self._must_close, self._lost_at = True, None

    def receive(self, now: float, payload: bytes) -> str | None:
        """The robot's subtype, if this ends the handshake."""
        # Asked for or not: a CLOSE has the number of the last step, and can be taken for it.
        if payload[0] == arcos.LAST_SYNC and (subtype := arcos.decode_subtype(payload)):
            return subtype
        if now < self._closing_until:
            return None
        if self._due != math.inf or payload[0] != self._step:
            self.close_server()
        elif self._step < arcos.LAST_SYNC:
            self._step, self._due, self._deadline = self._step + 1, now, math.inf
            self._lost_at = None
        return None

    def transmit(self, now: float) -> bytes:
        if self._must_close or now >= self._deadline:
            return self._give_up(now)
        self.baud = self._next_baud
        if self._due is None:
            self._due = max(now, self._closing_until) + (LISTEN if self._lost_at is None else 0)
        if now < self._due:
            return b""
        self._due, self._deadline = math.inf, now + (PATIENCE if self._step else FIRST_PATIENCE)
        return (b"" if self._lost_at is None else STOP) + command(self._step)

    def _give_up(self, now: float) -> bytes:
        """End this attempt. A CLOSE also resets a server that is stuck in its handshake."""
        if self._must_close:
            # It returns to its stored rate, which is most often the first.
            self._rates, self._closing_until = itertools.cycle(LIKELY_RATES), now + PATIENCE
        if self._must_close or not self._step:
            self._next_baud = next(self._rates)
        self._step, self._due, self._deadline, self._must_close = 0, None, math.inf, False
        return b"" if self._lost_at is not None and now < self._lost_at + SPARED else CLOSE

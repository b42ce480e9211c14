"""How fast a virtual clock may run against the wall's."""

import math
import time

from lingodroids.errors import UserError

MAX_SPEED = 1000.0
FLAT_OUT = 0.0
MAX_DEBT_S = 0.25  # of wall time, that a slow stretch may make up afterwards


class Pace:
    def __init__(self, speed: str = "max") -> None:
        self.is_frozen = False
        self._now = 0.0
        self.set(speed)

    @property
    def is_flat_out(self) -> bool:
        return self.speed == FLAT_OUT and not self.is_frozen

    def set(self, text: str) -> None:
        try:
            speed = FLAT_OUT if text.lower() == "max" else float(text)
        except ValueError:
            speed = math.nan
        if text.lower() != "max" and not 0.1 <= speed <= MAX_SPEED:
            raise UserError(f"Give a speed from 0.1 to {MAX_SPEED:g} times real time, or max.")
        self.speed, self._due = speed, -math.inf

    def allows(self, now: float, real_time: bool = False) -> bool:
        """Whether a clock that reads `now` may move on. `real_time` overrides every setting."""
        wall, speed = time.monotonic(), 1.0 if real_time else self.speed
        if speed:
            self._due = max(self._due + (now - self._now) / speed, wall - MAX_DEBT_S)
        self._now = now
        return (real_time or not self.is_frozen) and (not speed or wall >= self._due)

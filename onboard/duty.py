"""The order that a robot is on: its script, its time limit, and standing by once it is done."""

import math

from lingodroids.core import Output
from lingodroids.messages import HOST, Done, Order
from lingodroids.onboard.conduct import Conduct
from lingodroids.onboard.navigator import Navigator, Script


class Duty:
    def __init__(self, conduct: Conduct, navigator: Navigator) -> None:
        self.order: Order | None = None
        self._conduct, self._navigator = conduct, navigator
        self._script: Script[str] | None = None
        self._standing_by: Script[None] | None = None
        self._give_up_at = math.inf

    @property
    def number(self) -> int:
        return self.order.number if self.order else -1

    @property
    def is_under_way(self) -> bool:
        return self._script is not None

    @property
    def left_s(self) -> float:
        return self._give_up_at - self._navigator.now

    def take(self, order: Order) -> None:
        self.order, self._give_up_at = order, self._navigator.now + order.limit_s
        self._script = self._conduct.carry_out(order)

    def drop(self) -> None:
        """With no report, as the host has abandoned the order."""
        self._script, self._standing_by = None, self._conduct.stand_by(None)

    def step(self, out: Output) -> None:
        if self._script is None:
            if self._standing_by:
                next(self._standing_by)
        elif self.left_s <= 0:
            self._end("out of time", out)
        else:
            try:
                next(self._script)
            except StopIteration as end:
                self._end(end.value, out)
        self._navigator.keep_out()

    def _end(self, problem: str, out: Output) -> None:
        self._script, self._standing_by = None, self._conduct.stand_by(self.order)
        out.send(HOST, Done(self.number, problem))

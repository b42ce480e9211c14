"""The roll of robots: asks each for glimpses, and keeps track of how it is."""

import math
from collections import deque
from dataclasses import dataclass, field

from lingodroids.glimpse import Glimpse, Watch
from lingodroids.host.console.view import Health
from lingodroids.host.field import cure
from lingodroids.host.supervisor import HEARTBEAT_S
from lingodroids.messages import Status

ASK_AGAIN_S = 5.0  # a robot that restarts forgets what it was asked
ANSWERING_S = 2.0
LINK_WINDOW_S = 10.0
LOW_VOLTS = 11.5  # where a factory Pioneer begins to warn


@dataclass
class Member:
    """One robot. `wall` is the computer's clock, and `now` the run's."""

    name: str
    has_confirmed_stop: bool = False
    is_seen_stopped: bool = False  # held by the emergency stop, with its wheels at rest
    glimpse: Glimpse = field(default_factory=lambda: Glimpse(0, 0.0))
    _status: Status | None = None
    _heard: float | None = None
    _asked: float = -math.inf
    _owes_answer: bool = False
    _heartbeats: deque[tuple[float, int]] = field(default_factory=deque)

    @property
    def is_halted(self) -> bool:
        return self._status is not None and self._status.halted

    def hear(self, now: float, status: Status) -> None:
        self._status, self._heard, self.has_confirmed_stop = status, now, status.halted

    def see(self, glimpse: Glimpse) -> None:
        counts = self._heartbeats
        if glimpse.heartbeats < self.glimpse.heartbeats:  # it has restarted
            counts.clear()
        self.glimpse, self._owes_answer = glimpse, False
        self.is_seen_stopped = glimpse.is_at_rest and glimpse.stopped_because == "emergency stop"
        counts.append((glimpse.time, glimpse.heartbeats))
        while len(counts) > 2 and glimpse.time - counts[1][0] >= LINK_WINDOW_S:
            counts.popleft()

    def ask(self, now: float, wall: float, period_s: float) -> Watch | None:
        wait_s = ASK_AGAIN_S if self._owes_answer else period_s
        if wall < self._asked + wait_s or not self.is_answering(now):
            return None
        self._asked, self._owes_answer = wall, True
        return Watch(self.glimpse.serial)

    def is_answering(self, now: float) -> bool:
        return self._heard is not None and now - self._heard < ANSWERING_S

    def health(self, now: float, doing: str, trouble: str, hold: str) -> Health:
        """`trouble` is its own, and `hold` is why the host keeps every robot still."""
        is_answering = self.is_answering(now)
        glimpse = self.glimpse if is_answering else Glimpse(0, now)  # old news would mislead
        volts = self._status.volts if self._status else None
        reason = trouble or hold or glimpse.stopped_because
        return Health(
            name=self.name,
            doing=doing,
            stopped_because=reason if is_answering else "",  # nobody knows that it is
            cure=cure(trouble),
            volts=volts,
            is_battery_low=trouble == "low battery" or (volts or math.inf) < LOW_VOLTS,
            silent_s=None if self._heard is None else round(now - self._heard, 1),
            is_answering=is_answering,
            link=self._link() if is_answering else None,
            sensors=glimpse.sensors,
        )

    def _link(self) -> float | None:
        if not self._heartbeats:
            return None
        (start, before), (end, after) = self._heartbeats[0], self._heartbeats[-1]
        sent = (end - start) / HEARTBEAT_S
        return round(min((after - before) / sent, 1), 2) if sent >= 10 else None

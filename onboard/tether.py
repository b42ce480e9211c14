"""A robot's tie to the host: heartbeats in, its status out, and whether it may carry on."""

import math
from collections.abc import Sequence

from lingodroids.core import Lane, Output
from lingodroids.messages import HOST, Heartbeat, Status

HOST_SILENCE_S = 2.0
PARTNER_SILENCE_S = 4.0
STATUS_PERIOD_S = 0.4
STEER_LIFE_S = 0.3


class Tether:
    def __init__(self, name: str, roster: Sequence[str], run: str) -> None:
        self.is_released = False  # its run has ended, or another has begun
        self.is_halted = False
        self._run = run
        self._peers = [HOST, *(robot for robot in roster if robot != name)]
        self._heard = dict.fromkeys(self._peers, -math.inf)
        self._heartbeat = Heartbeat(run, 0.0)
        self._status: Status | None = None
        self._status_due = -math.inf

    @property
    def lease(self) -> float:
        """Until when the last heartbeat lets the robot move."""
        return self._heard[HOST] + HOST_SILENCE_S

    def receive(self, now: float, sender: str, beat: Heartbeat | Status) -> None:
        if isinstance(beat, Heartbeat) and sender == HOST:
            self.is_halted = self.is_halted if beat.halt is None else beat.halt
            self.is_released = beat.ended or beat.run != self._run
            self._heartbeat = beat if beat.run == self._run else self._heartbeat
        if beat.run == self._run and isinstance(beat, Heartbeat) == (sender == HOST):
            self._heard[sender] = now

    def has_lost(self, now: float, partner: str) -> bool:
        return now - self._heard[partner] > PARTNER_SILENCE_S

    def hold(self, now: float) -> str:
        """Why the host forbids it to move."""
        if self.is_halted:
            return "emergency stop"
        if now >= self.lease:
            return "host silent"
        return "waiting for a robot" if self._heartbeat.waiting else ""

    def lets_it_search(self, now: float) -> bool:
        return self._heartbeat.may_search and not self.is_halted and now < self.lease

    def steer(self, now: float) -> tuple[float, float]:
        return self._heartbeat.steer if now - self._heard[HOST] < STEER_LIFE_S else (0.0, 0.0)

    def report(self, now: float, order: int, fault: str, volts: float | None, out: Output) -> None:
        if now >= self._status_due or (self._status and self._status.fault != fault):
            joined_s = self._status.joined_s if self._status else now
            self._status = Status(self._run, order, fault, self.is_halted, volts, joined_s)
            self._status_due = now + STATUS_PERIOD_S - 1e-6
            for peer in self._peers:
                out.send(peer, self._status, Lane.BEAT)

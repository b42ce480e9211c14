"""Keeps the robots on their tethers: the heartbeat, the emergency stop, and who is in trouble."""

import math
from collections.abc import Sequence

from lingodroids.core import Envelope, Lane, Output
from lingodroids.host.journal import Trouble
from lingodroids.messages import SEARCHING, Heartbeat, Status

HEARTBEAT_S = 0.2  # ten tries, before a robot finds the host silent
SILENCE_S = 4.0
OPERATOR = "operator"
RESTARTED, FORGETFUL = "restarted", "has lost its words"


class Supervisor:
    def __init__(self, robots: Sequence[str], run: str, period_s: float = HEARTBEAT_S) -> None:
        self.halt: bool | None = None  # None until the operator has pressed or released the stop
        self.paused = False
        self.ended = False
        self.steer = (0.0, 0.0)
        self.statuses: dict[str, Status] = {}
        self.troubles: dict[str, str] = {}
        self.restarts = 0
        self.restarted: set[str] = set()  # since the journals were last brought level
        self.forgetful: set[str] = set()
        self.origin: tuple[str, int] | None = None
        self.has_gathered = False  # every robot has been ready, at some time
        self._robots, self._run, self._period_s = robots, run, period_s
        self._heard = dict.fromkeys(robots, -math.inf)
        self._said: tuple[object, ...] = ()
        self._due = -math.inf

    def step(self, now: float, inbox: Sequence[Envelope], out: Output) -> None:
        for sender, message, _ in inbox:
            if isinstance(message, Status) and sender in self._heard:
                if self.has_joined(sender) and message.joined_s != self.statuses[sender].joined_s:
                    self.restarted.add(sender)
                    self.restarts += 1
                self.statuses[sender], self._heard[sender] = message, now
        troubles = {robot: self._trouble(now, robot) for robot in self._robots}
        waiting = any(troubles.values())
        troubles[OPERATOR] = "emergency stop" if self.halt else "paused" * self.paused
        for who, problem in troubles.items():
            if problem != self.troubles.get(who, ""):
                out.log(Trouble(who, problem))
        self.troubles = troubles
        self.has_gathered |= not waiting

        may_search = set(troubles.values()) - {""} == {SEARCHING}
        news = self.halt, waiting or self.paused, self.ended, self.steer, may_search
        if now >= self._due or news != self._said:
            self._said, self._due = news, now + self._period_s - 1e-6
            for robot in self._robots:
                out.send(robot, Heartbeat(self._run, now, *news, self.origin), Lane.BEAT)
        out.wake(self._due)

    def has_joined(self, robot: str) -> bool:
        return robot in self.statuses and self.statuses[robot].run == self._run

    def _trouble(self, now: float, robot: str) -> str:
        if now - self._heard[robot] > SILENCE_S:
            return "not answering"
        if robot in self.restarted and not self.ended:
            return RESTARTED
        if robot in self.forgetful:
            return FORGETFUL
        status = self.statuses[robot]
        if status.halted and self.halt is None:
            return "held by an earlier emergency stop"
        return status.fault if self.has_joined(robot) else "joining"

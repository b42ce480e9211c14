"""The reflex core: serial bytes in, senses to the mind, and gated velocities to the wheels."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lingodroids.core import Message, Output
from lingodroids.onboard.arcos_driver import ArcosDriver, BaseState
from lingodroids.onboard.lasers import laser_driver
from lingodroids.onboard.safety import Drive, SafetyGate, SafetySettings
from lingodroids.onboard.scanner import Scan

PERIOD_S = 0.1


class Senses(NamedTuple):
    """What the reflex tells the mind."""

    base: list[BaseState]
    scans: list[Scan]
    fault: str = ""


class GateChanged(Message, frozen=True):
    shut_because: str  # empty when it opens


@dataclass
class ReflexOutput(Output):
    to_base: bytes = b""
    to_laser: bytes = b""
    senses: Senses = field(default_factory=lambda: Senses([], []))


class Reflex:
    def __init__(self, settings: SafetySettings, laser: str) -> None:
        """`laser` is its kind, or "none"."""
        self.base = ArcosDriver()
        self.laser = None if laser == "none" else laser_driver(laser)
        self._gate = SafetyGate(settings, has_laser=self.laser is not None)
        self._drive = Drive()
        self._shut_because = ""

    def step(
        self, now: float, from_base: bytes, from_laser: bytes, drive: Drive | None
    ) -> ReflexOutput:
        scans = self.laser.receive(now, from_laser) if self.laser else []
        states = self.base.receive(now, from_base)
        for state in states:
            self._gate.feel(state)
        for scan in scans:
            self._gate.see(scan)
        out = ReflexOutput(senses=Senses(states, scans, self._gate.fault(now)))

        self._drive = drive or self._drive
        speed, turn_rate, shut_because = self._gate.allow(now, self._drive)
        if shut_because != self._shut_because:
            self._shut_because = shut_because
            out.log(GateChanged(shut_because))
        self.base.drive(speed, turn_rate)
        out.to_base = self.base.transmit(now)
        out.to_laser = self.laser.transmit(now) if self.laser else b""
        out.wake(now + PERIOD_S if shut_because else min(now + PERIOD_S, self._drive.expires))
        return out

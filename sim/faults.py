"""Things that go wrong on a field day, at set times of a lockstep run."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from lingodroids.errors import UserError
from lingodroids.messages import HOST
from lingodroids.settings import NonNegative, Positive, Settings

NOISY_BYTES = 0.02  # the share that a bad cable changes, which spoils most packets
HEAVY_LOSS = 0.5
DOWNING = ("killed", "battery-swapped")

Kind = Literal[
    "base-noisy",
    "base-unplugged",
    "laser-noisy",
    "laser-unplugged",
    "camera-frozen",
    "sound-unplugged",
    "mind-frozen",
    "cut-off",
    "cut-from-host",
    "cut-from-robots",
    "heavy-loss",
    "killed",
    "battery-swapped",
]


class Fault(Settings, frozen=True):
    kind: Kind
    robot: str
    start_s: NonNegative
    duration_s: Positive


class Faults:
    def __init__(
        self, schedule: Sequence[Fault], robots: Sequence[str], rng: np.random.Generator
    ) -> None:
        if strangers := [fault.robot for fault in schedule if not _can_strike(fault, robots)]:
            raise UserError(f"A fault names {strangers[0]}. Choose from: {', '.join(robots)}.")
        self.schedule = list(schedule)
        self._rng = rng
        self._present: set[tuple[str, str]] = set()

    def advance(self, now: float) -> None:
        self._present = {
            (fault.kind, fault.robot)
            for fault in self.schedule
            if 0 <= now - fault.start_s < fault.duration_s
        }

    def strikes(self, kind: Kind, robot: str) -> bool:
        return (kind, robot) in self._present

    def downed(self) -> dict[str, str]:
        """The programs that are not running, each with the kind of fault."""
        return {name: kind for kind, name in sorted(self._present) if kind in DOWNING}

    def cable(self, device: Literal["base", "laser"], robot: str, data: bytes) -> bytes:
        """What comes out of a serial cable's other end."""
        if not self._present:
            return data
        if (f"{device}-unplugged", robot) in self._present:
            return b""
        if (f"{device}-noisy", robot) in self._present:
            noise = self._rng.integers(1, 256, len(data), np.uint8)
            noise[self._rng.random(len(data)) >= NOISY_BYTES] = 0
            return bytes(np.frombuffer(data, np.uint8) ^ noise)
        return data

    def drops(self, *ends: str, with_host: bool) -> bool:
        """Whether a datagram between two endpoints is lost."""
        if not self._present:
            return False
        kinds = {kind for kind, robot in self._present if robot in ends}
        if kinds & {"cut-off", "cut-from-host" if with_host else "cut-from-robots"}:
            return True
        return "heavy-loss" in kinds and self._rng.random() < HEAVY_LOSS


def _can_strike(fault: Fault, robots: Sequence[str]) -> bool:
    return fault.robot in robots or (fault.kind, fault.robot) == ("killed", HOST)

"""One of the two ways in which the Pioneer's controller moves it."""

import math
from dataclasses import dataclass

from lingodroids.onboard.arcos_config import capped


@dataclass
class Axis:
    """Translation in mm and mm/s, or rotation in degrees and deg/s."""

    cap: int
    acceleration: int
    deceleration: int
    velocity: float
    setpoint: float = 0.0
    to_go: float | None = None

    def set_ramp(self, argument: int, top: int) -> None:
        if argument > 0:
            self.acceleration = capped(argument, top)
        elif argument < 0:
            self.deceleration = capped(-argument, top)

    def run(self, velocity: float) -> None:
        self.setpoint, self.to_go = velocity, None

    def travel(self, distance: float) -> None:
        self.to_go = distance

    def advance(self, dt: float, driven: bool) -> float:
        """Ramp towards the setpoint, and return the mean velocity."""
        before = self.velocity
        if self.to_go is not None:
            # The speed from which it can still stop in what is left after this step.
            left, lag = self.to_go - before * dt / 2, self.deceleration * dt
            speed = math.sqrt(lag**2 + 2 * self.deceleration * abs(left)) - lag
            self.setpoint = math.copysign(speed, left)
        target = max(-self.cap, min(self.setpoint, self.cap)) if driven else 0
        if target * before < 0:
            target = 0
        change = (self.acceleration if abs(target) > abs(before) else self.deceleration) * dt
        self.velocity = max(before - change, min(target, before + change))
        mean = (before + self.velocity) / 2
        if self.to_go is not None:
            self.to_go -= mean * dt
        return mean

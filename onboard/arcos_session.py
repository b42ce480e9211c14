"""All that is lost when an ARCOS server closes: its rate, its settings and its odometry frame."""

import itertools
import math

from lingodroids.geometry import Pose
from lingodroids.onboard import arcos_codec as arcos
from lingodroids.onboard.arcos_codec import Command, Sip, command
from lingodroids.onboard.arcos_config import Config, capped
from lingodroids.onboard.pioneer import ACCELERATION, DECELERATION, TOP_SPEED, TURN_ACCELERATION

FAST_BAUD = 38400
PATIENCE = 1.0  # for CONFIG, and for the first SIP
SILENCE = 2.5  # past the usual watchdog, so that stops flow for as long as the robot could move
REPEAT = 0.09  # for velocities, since any command can be lost
SPACING = 0.04  # between changes of velocity, which must not queue up at 9600 baud
REFRESH = 0.5  # for settings
BUFFERED = 0.5  # the most by which a SIP is taken to arrive late

Velocity = tuple[int, int]  # mm/s, deg/s
AT_REST = (0, 0)


class Session:
    def __init__(self, now: float, position_unit: float, baud: int) -> None:
        self.baud = baud
        self.rates: tuple[int, ...] = (baud,)  # where to look for it
        self.deadline = now + PATIENCE
        self.heard = -math.inf  # when the last SIP came
        self.bumpers = 0  # inputs with no bumper fitted read as pressed, so CONFIG must tell
        self.outbox = b""
        self._position_unit = position_unit
        self._last_sip: Sip | None = None
        self._suspect: Sip | None = None
        self._config: Config | None = None
        self._settings: itertools.cycle[bytes] | None = None
        self._next_baud: int | None = None
        self._config_deadline = now + PATIENCE
        self._refresh_due = self._sent_at = -math.inf
        self._sent = AT_REST

    def configure(self, config: Config) -> None:
        if self._config is None:
            self._refresh_due = -math.inf
        self._config = config
        front, rear = (
            (1 << min(count, 7)) - 1 for count in (config.front_bumps, config.rear_bumps)
        )
        self.bumpers = front << arcos.FIRST_FRONT_BUMPER | rear << arcos.FIRST_REAR_BUMPER

    def advance(self, now: float, sip: Sip) -> Pose | None:
        """The step since the last SIP, in the robot's frame, or None if no robot could make it.

        The checksum lets some damage through. Two SIPs that agree mean a new odometry frame.
        """
        reach = TOP_SPEED * (now - self.heard + BUFFERED)
        for last in filter(None, (self._last_sip or sip, self._suspect)):
            x, y = self._unwrap(sip.x - last.x), self._unwrap(sip.y - last.y)
            if math.hypot(x, y) <= reach:
                self._last_sip, self._suspect = sip, None
                self.heard, self.deadline = now, now + SILENCE
                before = Pose(0.0, 0.0, last.heading * arcos.HEADING_UNIT)
                return before.to(Pose(x, y, sip.heading * arcos.HEADING_UNIT))
        self._suspect = sip
        return None

    def transmit(self, now: float, wanted: Velocity, may_enable: bool) -> bytes:
        if self._next_baud:
            self.baud, self._next_baud = self._next_baud, None
        if self._settings is None:
            if not self._last_sip or not (self._config or now >= self._config_deadline):
                return self._open(now)
            if self._can_speed_up():
                self.rates, self._next_baud = (self.baud, FAST_BAUD), FAST_BAUD
                return command(Command.HOSTBAUD, arcos.BAUD_RATES.index(FAST_BAUD))
            self._refresh_due = now
        data, self.outbox = self._velocity(now, wanted) + self.outbox, b""
        return data + self._refresh(now, may_enable) if now >= self._refresh_due else data

    def _open(self, now: float) -> bytes:
        if now < self._refresh_due:
            return b""
        self._refresh_due = now + REFRESH
        return (b"" if self._last_sip else command(Command.OPEN, 1)) + command(Command.CONFIG, 1)

    def _can_speed_up(self) -> bool:
        allowed = self._config is not None and self._config.autobaud == arcos.AUTOBAUD
        return allowed and max(self.rates) < FAST_BAUD

    def _velocity(self, now: float, wanted: Velocity) -> bytes:
        wait = REPEAT if wanted == self._sent else 0 if wanted == AT_REST else SPACING
        if now < self._sent_at + wait:
            return b""
        self._sent, self._sent_at = wanted, now
        return command(Command.VEL, wanted[0]) + command(Command.RVEL, wanted[1])

    def _refresh(self, now: float, may_enable: bool) -> bytes:
        """All the settings before the motors go on, and later one at a time."""
        self._refresh_due = now + REFRESH
        data = b"" if self._config else command(Command.CONFIG, 1)
        enable = may_enable and self._last_sip and not self._last_sip.flags & arcos.MOTORS_ON
        if self._settings is None or enable:
            settings = _settings(self._config or Config())
            self._settings = itertools.cycle(settings)
            return data + b"".join(settings) + (command(Command.ENABLE, 1) if enable else b"")
        return data + next(self._settings)

    def _unwrap(self, change: int) -> float:
        half = arcos.POSITION_WRAP // 2
        return ((change + half) % arcos.POSITION_WRAP - half) * self._position_unit


def _settings(config: Config) -> list[bytes]:
    turning = capped(round(math.degrees(TURN_ACCELERATION)), config.rot_acc_top)
    return [
        command(Command.SETA, -capped(round(DECELERATION * 1000), config.trans_acc_top)),
        command(Command.SETA, capped(round(ACCELERATION * 1000), config.trans_acc_top)),
        command(Command.SETRA, -turning),
        command(Command.SETRA, turning),
        command(Command.SONAR, 1),
    ]

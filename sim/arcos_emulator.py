"""The Pioneer's microcontroller, as its serial port and its wheels see it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from lingodroids.geometry import Pose, arc
from lingodroids.onboard import arcos_codec as arcos
from lingodroids.onboard.arcos_codec import Command
from lingodroids.onboard.arcos_config import Config, capped, encode_config
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.pioneer import SONAR_MAX_RANGE

DECIVOLTS = 130
DISCS_PER_ARRAY = 8

# The tops are one P3-DX's, and the working values a P3-AT's factory file. The stall pause is ours.
FLASH = Config(
    type="Pioneer",
    serial="SIM",
    name="emulator",
    rot_vel_top=360,
    trans_vel_top=1000,
    rot_acc_top=300,
    trans_acc_top=2000,
    sip_cycle=100,
    front_sonar=1,
    rear_sonar=1,
    low_battery=115,
    watchdog=2000,
    stall_count=500,
    rot_vel_max=100,
    trans_vel_max=750,
    rot_accel=100,
    rot_decel=100,
    trans_accel=300,
    trans_decel=300,
    sonar_cycle=40,
)


@dataclass
class _Axis:
    """Translation in mm/s, or rotation in deg/s."""

    cap: int
    acceleration: int
    deceleration: int
    setpoint: int = 0
    velocity: float = 0.0

    def set_ramp(self, argument: int, top: int) -> None:
        if argument > 0:
            self.acceleration = capped(argument, top)
        elif argument < 0:
            self.deceleration = capped(-argument, top)

    def advance(self, dt: float, driven: bool) -> float:
        """Ramp towards the setpoint, and return the mean velocity."""
        before = self.velocity
        target = max(-self.cap, min(self.setpoint, self.cap)) if driven else 0
        if target * before < 0:
            target = 0
        change = (self.acceleration if abs(target) > abs(before) else self.deceleration) * dt
        self.velocity = max(before - change, min(target, before + change))
        return (before + self.velocity) / 2


class ArcosEmulator:
    """Its clock counts whole milliseconds, so that no rounding error can skip or repeat a cycle."""

    def __init__(self, subtype: str = "p3dx-sh") -> None:
        self._config = FLASH._replace(subtype=subtype)
        self._position_unit = arcos.position_unit(subtype)
        self._deframer = Deframer(arcos.FRAMING)
        self._outbox = b""
        self._odometry = Pose()
        self._last_command = self._last_sip = self._rolled_until = 0
        self._stalled_until = -math.inf
        self._close()

    def receive(self, now: float, data: bytes) -> None:
        for payload in self._deframer.payloads(now, data):
            self._last_command = round(now * 1000)
            if self._next_sync <= arcos.LAST_SYNC:
                self._synchronise(payload[0])
            else:
                self._obey(*arcos.decode_command(payload))

    def wheels(self, now: float, dt: float) -> tuple[float, float]:
        """The mean speed and turn rate over the next dt."""
        clock = round(now * 1000)
        self._rolled_until = round((now + dt) * 1000)
        attended = clock - self._last_command < FLASH.watchdog
        driven = self._motors_on and attended and clock >= self._stalled_until
        speed = self._translation.advance(dt, driven) / 1000
        return speed, math.radians(self._rotation.advance(dt, driven))

    def rolled(self, distance: float, turn: float, stalled: bool) -> None:
        """What the encoders measured over the last call of `wheels`."""
        self._odometry = self._odometry.then(arc(distance, turn))
        if stalled:
            self._translation.velocity = self._rotation.velocity = 0.0
            self._stalled_until = self._rolled_until + FLASH.stall_count

    def transmit(self, now: float, ping: Callable[[int], float]) -> bytes:
        """Replies, and a SIP each cycle. `ping` gives a disc's range, or inf for no echo."""
        data, self._outbox = self._outbox, b""
        clock = round(now * 1000)
        if self._open and clock // FLASH.sip_cycle > self._last_sip // FLASH.sip_cycle:
            sonar = [
                (disc, round(1000 * max(0.0, min(ping(disc), SONAR_MAX_RANGE))))
                for disc in self._fired(clock)
            ]
            data += arcos.frame(arcos.encode_sip(self._sip(clock, sonar)))
            self._last_sip = clock
        return data

    def _close(self) -> None:
        self._next_sync = 0
        self._open = self._motors_on = False
        self._sonar_on = True
        self._translation = _Axis(FLASH.trans_vel_max, FLASH.trans_accel, FLASH.trans_decel)
        self._rotation = _Axis(FLASH.rot_vel_max, FLASH.rot_accel, FLASH.rot_decel)

    def _synchronise(self, step: int) -> None:
        if step not in (0, self._next_sync):
            return
        self._next_sync = step + 1
        identity = arcos.encode_identity(FLASH.name, FLASH.type, self._config.subtype)
        self._outbox += arcos.frame(identity if step == arcos.LAST_SYNC else bytes([step]))

    def _obey(self, number: int, argument: int) -> None:
        match number:
            case Command.VEL:
                self._translation.setpoint = argument
            case Command.RVEL:
                self._rotation.setpoint = argument
            case Command.OPEN if not self._open:
                # A millisecond back, so that an OPEN on a cycle's edge gets that cycle's SIP.
                self._open, self._last_sip = True, self._last_command - 1
            case Command.CLOSE:
                self._close()
            case Command.CONFIG:
                self._outbox += arcos.frame(encode_config(self._config))
            case Command.ENABLE:
                self._motors_on = bool(argument)
            case Command.SONAR:
                self._sonar_on = bool(argument & 1)
            case Command.SETA:
                self._translation.set_ramp(argument, FLASH.trans_acc_top)
            case Command.SETRA:
                self._rotation.set_ramp(argument, FLASH.rot_acc_top)
            case Command.SETV:
                self._translation.cap = capped(abs(argument), FLASH.trans_vel_top)
            case Command.SETRV:
                self._rotation.cap = capped(abs(argument), FLASH.rot_vel_top)
            case Command.STOP:
                self._translation.setpoint = self._rotation.setpoint = 0
            case Command.E_STOP:
                for axis in (self._translation, self._rotation):
                    axis.setpoint, axis.velocity = 0, 0.0

    def _fired(self, clock: int) -> list[int]:
        """The discs that fired since the last SIP: each array fires one a sonar cycle."""
        if not self._sonar_on:
            return []
        cycles = range(self._last_sip // FLASH.sonar_cycle, clock // FLASH.sonar_cycle)
        return [
            first_disc + cycle % DISCS_PER_ARRAY
            for cycle in cycles[-DISCS_PER_ARRAY:]
            for first_disc in (0, DISCS_PER_ARRAY)
        ]

    def _sip(self, clock: int, sonar: list[tuple[int, int]]) -> arcos.Sip:
        x, y, heading = self._odometry
        speed, rotation = self._translation.velocity, self._rotation.velocity
        lead = math.radians(rotation) / arcos.TURN_PER_WHEEL_SPEED
        return arcos.Sip(
            x=round(x / self._position_unit) % arcos.POSITION_WRAP,
            y=round(y / self._position_unit) % arcos.POSITION_WRAP,
            heading=round(heading / arcos.HEADING_UNIT),
            left=round(speed - lead),
            right=round(speed + lead),
            decivolts=DECIVOLTS,
            stall=arcos.WHEELS_STALLED if clock < self._stalled_until else 0,
            flags=arcos.MOTORS_ON * self._motors_on | arcos.SONAR_ON * self._sonar_on,
            sonar=sonar,
            rotation=round(rotation * 10),
        )

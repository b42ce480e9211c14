"""The Pioneer's microcontroller, as its serial port and its wheels see it."""

import math
import struct
from collections.abc import Callable

from lingodroids.geometry import Pose, arc, wrap
from lingodroids.onboard import arcos_codec as arcos
from lingodroids.onboard.arcos_codec import Command
from lingodroids.onboard.arcos_config import Config, capped, encode_config
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.pioneer import SONAR_MAX_RANGE
from lingodroids.sim.axis import Axis
from lingodroids.sim.uart import Uart

CLOSING_MS = 500
VEL2_UNIT = 20  # mm/s
DISCS_PER_ARRAY = 8

# The tops are one P3-DX's, and the working values a P3-AT's factory file.
# The stall pause, the bumpers and the ticks are assumed.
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
    front_bumps=5,
    rear_bumps=5,
    sonar_cycle=40,
    autobaud=arcos.AUTOBAUD,
    ticks_mm=128,
)


class ArcosEmulator:
    """Its clock counts whole milliseconds, so that no rounding error can skip or repeat a cycle."""

    def __init__(self, subtype: str = "p3dx-sh", stored_baud: int = 9600) -> None:
        self.volts = 13.0
        self.front_bumpers = self.rear_bumpers = 0  # a bit for each one that is pressed
        self.stop_pressed = self.motors_on = False
        self._config = FLASH._replace(
            subtype=subtype, host_baud=arcos.BAUD_RATES.index(stored_baud)
        )
        self._position_unit = arcos.position_unit(subtype)
        self._uart = Uart(stored_baud)
        self._deframer = Deframer(arcos.FRAMING)
        self._odometry = Pose()
        self._rolled = self._turned = 0.0
        self._last_command = self._last_sip = self._rolled_until = 0
        self._stalled_until = self._closing_until = -math.inf
        self._close(0.0, 0.0)

    @property
    def baud(self) -> int:
        return self._uart.baud

    def press_motors_button(self) -> None:
        self.motors_on = not (self.motors_on or self.stop_pressed)

    def receive(self, now: float, data: bytes, baud: int | None = None) -> None:
        """`baud` is the client's rate, on a line that has one."""
        clock = round(now * 1000)
        for payload in self._deframer.payloads(now, self._uart.hear(data, baud)):
            self._last_command = clock
            if self._next_sync > arcos.LAST_SYNC:
                self._obey(*arcos.decode_command(payload))
            elif clock >= self._closing_until:
                self._synchronise(payload[0])

    def wheels(self, now: float, dt: float) -> tuple[float, float]:
        """The mean speed and turn rate over the next dt."""
        clock = round(now * 1000)
        self._rolled_until = round((now + dt) * 1000)
        if self.stop_pressed:
            self.motors_on = False
        attended = clock - self._last_command < FLASH.watchdog
        driven = self.motors_on and attended and clock >= self._stalled_until
        speed = self._translation.advance(dt, driven) / 1000
        return speed, math.radians(self._rotation.advance(dt, driven))

    def rolled(self, distance: float, turn: float, stalled: bool) -> None:
        """What the encoders measured over the last call of `wheels`."""
        self._odometry = self._odometry.then(arc(distance, turn))
        self._rolled += distance
        self._turned += turn
        if stalled:
            self._translation.velocity = self._rotation.velocity = 0.0
            self._stalled_until = self._rolled_until + FLASH.stall_count

    def transmit(self, now: float, ping: Callable[[list[int]], list[float]]) -> bytes:
        """Replies, and a SIP each cycle. `ping` gives those discs' ranges, or inf for no echo."""
        clock = round(now * 1000)
        if self._open and clock // FLASH.sip_cycle > self._last_sip // FLASH.sip_cycle:
            discs = self._fired(clock)
            sonar = [
                (disc, round(1000 * (metres if metres < SONAR_MAX_RANGE else SONAR_MAX_RANGE)))
                for disc, metres in zip(discs, ping(discs), strict=True)
            ]
            self._send(arcos.encode_sip(self._sip(clock, sonar)))
            self._last_sip = clock
            if self._encoders != arcos.NEVER:
                self._send_encoders()
        return self._uart.flush()

    def hang_up(self) -> None:
        """Close at once, as a network server does when its client goes."""
        self._close(self._translation.velocity, self._rotation.velocity)
        self._closing_until = -math.inf

    def _send(self, payload: bytes) -> None:
        self._uart.say(arcos.frame(payload))

    def _close(self, speed: float, rotation: float) -> None:
        self._next_sync = 0
        self._open = self.motors_on = False
        self._sonar_on = True
        self._encoders = arcos.NEVER
        self._uart.baud = arcos.BAUD_RATES[self._config.host_baud]
        self._translation: Axis = Axis(
            FLASH.trans_vel_max, FLASH.trans_accel, FLASH.trans_decel, speed
        )
        self._rotation: Axis = Axis(FLASH.rot_vel_max, FLASH.rot_accel, FLASH.rot_decel, rotation)

    def _synchronise(self, step: int) -> None:
        if step not in (0, self._next_sync):
            self._next_sync = 0
            return
        self._next_sync = step + 1
        identity = arcos.encode_identity(FLASH.name, FLASH.type, self._config.subtype)
        self._send(identity if step == arcos.LAST_SYNC else bytes([step]))

    def _obey(self, number: int, argument: int) -> None:
        translation, rotation = self._translation, self._rotation
        match number:
            case Command.VEL:
                translation.run(argument)
            case Command.RVEL | Command.ROTATE:
                rotation.run(argument)
            case Command.SETA:
                translation.set_ramp(argument, FLASH.trans_acc_top)
            case Command.SETRA:
                rotation.set_ramp(argument, FLASH.rot_acc_top)
            case Command.SONAR:
                self._sonar_on = bool(argument & 1)
            case Command.OPEN if not self._open:
                # A millisecond back, so that an OPEN on a cycle's edge gets that cycle's SIP.
                self._open, self._last_sip, self._odometry = True, self._last_command - 1, Pose()
            case Command.CLOSE:
                self.hang_up()
                self._closing_until = self._last_command + CLOSING_MS
            case Command.CONFIG:
                self._send(encode_config(self._config))
            case Command.ENCODER:
                self._encoders = argument
            case Command.HOSTBAUD if 0 <= argument < len(arcos.BAUD_RATES):
                self._uart.baud = arcos.BAUD_RATES[argument]
            case Command.ENABLE:
                self.motors_on = bool(argument) and not self.stop_pressed
            case Command.SETV:
                translation.cap = capped(abs(argument), FLASH.trans_vel_top)
            case Command.SETRV:
                rotation.cap = capped(abs(argument), FLASH.rot_vel_top)
            case Command.SETO:
                self._odometry = Pose()
            case Command.VEL2:
                left, right = struct.unpack(">bb", (argument % 65536).to_bytes(2))
                translation.run((left + right) / 2 * VEL2_UNIT)
                lead = (right - left) / 2 * VEL2_UNIT
                rotation.run(math.degrees(lead * arcos.TURN_PER_WHEEL_SPEED))
            case Command.MOVE:
                translation.travel(argument)
            case Command.HEAD:
                rotation.travel(math.degrees(wrap(math.radians(argument) - self._odometry.heading)))
            case Command.DHEAD:
                rotation.travel(argument)
            case Command.STOP | Command.E_STOP:
                for axis in (translation, rotation):
                    axis.run(0)
                    if number == Command.E_STOP:
                        axis.velocity = 0.0

    def _send_encoders(self) -> None:
        rolled, lead = 1000 * self._rolled, self._turned / arcos.TURN_PER_WHEEL_SPEED
        ticks = (round(mm * FLASH.ticks_mm) for mm in (rolled - lead, rolled + lead))
        self._send(arcos.encode_encoders(*((count + 2**31) % 2**32 - 2**31 for count in ticks)))
        if self._encoders != arcos.ALWAYS:
            self._encoders = arcos.NEVER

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
            decivolts=round(self.volts * 10),
            stall=arcos.WHEELS_STALLED * (clock < self._stalled_until)
            | self.front_bumpers << arcos.FIRST_FRONT_BUMPER
            | self.rear_bumpers << arcos.FIRST_REAR_BUMPER,
            flags=arcos.MOTORS_ON * self.motors_on
            | arcos.SONAR_ON * self._sonar_on
            | arcos.STOP_PRESSED * self.stop_pressed,
            sonar=sonar,
            rotation=round(rotation * 10),
        )

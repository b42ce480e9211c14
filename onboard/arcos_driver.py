"""The client side of ARCOS: connects, keeps the wheels commanded, and reports the base's state."""

import math
from typing import NamedTuple

from lingodroids.geometry import Pose
from lingodroids.onboard import arcos_codec as arcos
from lingodroids.onboard.arcos_codec import Command, Sip, command
from lingodroids.onboard.arcos_config import CONFIG_PACKET, Config, capped, decode_config
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.pioneer import SONAR_MAX_RANGE, SONAR_POSES

ACCELERATION = 0.5
DECELERATION = 0.8
TURN_ACCELERATION = math.radians(150)

PATIENCE = 1.0  # ARIA's wait for a reply, and ours for the next SIP
DRAIN = 0.25  # for the SIPs that are still on their way after a CLOSE
REFRESH = 0.5  # ARIA's interval between repeated commands

_CLOSE = command(Command.CLOSE, 1)


class BaseState(NamedTuple):
    time: float
    pose: Pose  # odometry, from the first SIP
    speed: float
    turn_rate: float
    sonar: list[tuple[int, float]]  # only the new readings: disc, and metres or inf for no echo
    stalled: bool
    bumped: bool
    motors_on: bool
    stop_pressed: bool
    volts: float


class ArcosDriver:
    farewell: tuple[bytes, ...] = (command(Command.ENABLE, 0), _CLOSE)

    def __init__(self) -> None:
        self.baud = 9600
        self.config: Config | None = None
        self._deframer = Deframer(arcos.FRAMING)
        self._pose = Pose()
        self._wanted = (0, 0)  # mm/s, deg/s
        self._stopped_by_hand = False
        self._link: _Handshake | _Connection = _Handshake(begin=-math.inf)

    def drive(self, speed: float, turn_rate: float) -> None:
        """Set the wanted velocity. It holds until the next call, so the caller must expire it."""
        self._wanted = (round(speed * 1000), round(math.degrees(turn_rate)))

    def receive(self, now: float, data: bytes) -> list[BaseState]:
        states = []
        for payload in self._deframer.payloads(now, data):
            link = self._link
            if isinstance(link, _Handshake):
                self._link = link.receive(now, payload)
            elif sip := arcos.decode_sip(payload):
                self._pose = self._pose.then(link.advance(now, sip))
                state = _interpret(now, self._pose, sip, link.bumpers)
                still_off = self._stopped_by_hand and not state.motors_on
                self._stopped_by_hand = state.stop_pressed or still_off
                states.append(state)
            elif payload[0] == CONFIG_PACKET:
                self.config = decode_config(payload)
                link.configure(now, self.config)
        return states

    def transmit(self, now: float) -> bytes:
        if now >= self._link.deadline:
            # Close first: an open server would take the handshake for a PULSE, and drive on.
            self._link = _Handshake(begin=now + DRAIN)
            return _CLOSE
        if isinstance(self._link, _Handshake):
            return self._link.transmit(now)
        return self._link.transmit(now, self._wanted, may_enable=not self._stopped_by_hand)

    def close(self) -> bytes:
        """The last bytes to send."""
        return b"".join(self.farewell)


class _Handshake:
    """One attempt at the three steps, each sent once the last is answered."""

    def __init__(self, begin: float) -> None:
        self.deadline = math.inf
        self._due = begin
        self._step = 0

    def transmit(self, now: float) -> bytes:
        if now < self._due:
            return b""
        self._due, self.deadline = math.inf, now + PATIENCE
        return command(self._step)

    def receive(self, now: float, payload: bytes) -> "_Handshake | _Connection":
        if self._due < math.inf:
            return self  # nothing was asked, so this is left over
        if payload[0] == self._step < arcos.LAST_SYNC:
            self._step, self._due = self._step + 1, now
        elif payload[0] == self._step and (subtype := arcos.decode_subtype(payload)):
            return _Connection(now, arcos.position_unit(subtype))
        else:
            self.deadline = now  # most likely a SIP from a server that was left open
        return self


class _Connection:
    """All that is lost when the server closes: its settings and its odometry frame."""

    def __init__(self, now: float, position_unit: float) -> None:
        self.deadline = now + PATIENCE
        self.bumpers = 0  # inputs with no bumper fitted read as pressed, so CONFIG must tell
        self._position_unit = position_unit
        self._last_sip: Sip | None = None
        self._config: Config | None = None
        self._outbox = command(Command.OPEN, 1) + command(Command.CONFIG, 1)
        self._setup_due = self._refresh_due = now + PATIENCE  # or once CONFIG comes
        self._sent: tuple[int, int] | None = None

    def configure(self, now: float, config: Config) -> None:
        self._config = config
        self._setup_due = self._refresh_due = now
        front, rear = (
            (1 << min(count, 7)) - 1 for count in (config.front_bumps, config.rear_bumps)
        )
        self.bumpers = front << arcos.FIRST_FRONT_BUMPER | rear << arcos.FIRST_REAR_BUMPER

    def advance(self, now: float, sip: Sip) -> Pose:
        """The step since the last SIP, in the robot's frame."""
        last = self._last_sip or sip
        self._last_sip, self.deadline = sip, now + PATIENCE
        x, y = self._unwrap(sip.x - last.x), self._unwrap(sip.y - last.y)
        before = Pose(0.0, 0.0, last.heading * arcos.HEADING_UNIT)
        return before.to(Pose(x, y, sip.heading * arcos.HEADING_UNIT))

    def transmit(self, now: float, wanted: tuple[int, int], may_enable: bool) -> bytes:
        data, self._outbox = self._outbox, b""
        if now >= self._setup_due:
            self._setup_due = math.inf
            data += _setup(self._config or Config())
        if now >= self._refresh_due:
            data += self._refresh(now, may_enable)
        elif self._sent in (None, wanted):
            return data
        self._sent = wanted
        return data + command(Command.VEL, wanted[0]) + command(Command.RVEL, wanted[1])

    def _refresh(self, now: float, may_enable: bool) -> bytes:
        """Ask for whatever is still missing, since any command can be lost."""
        watchdog = self._config.watchdog / 1000 if self._config else 0
        self._refresh_due = now + min(REFRESH, watchdog / 4 or REFRESH)
        data = b"" if self._config else command(Command.CONFIG, 1)
        if may_enable and self._last_sip and not self._last_sip.flags & arcos.MOTORS_ON:
            data += command(Command.ENABLE, 1)
        return data

    def _unwrap(self, change: int) -> float:
        half = arcos.POSITION_WRAP // 2
        return ((change + half) % arcos.POSITION_WRAP - half) * self._position_unit


def _setup(config: Config) -> bytes:
    turning = capped(round(math.degrees(TURN_ACCELERATION)), config.rot_acc_top)
    return (
        command(Command.SONAR, 1)
        + command(Command.SETA, capped(round(ACCELERATION * 1000), config.trans_acc_top))
        + command(Command.SETA, -capped(round(DECELERATION * 1000), config.trans_acc_top))
        + command(Command.SETRA, turning)
        + command(Command.SETRA, -turning)
    )


def _interpret(now: float, pose: Pose, sip: Sip, bumpers: int) -> BaseState:
    if sip.rotation is None:
        turn_rate = (sip.right - sip.left) / 2 * arcos.TURN_PER_WHEEL_SPEED
    else:
        turn_rate = math.radians(sip.rotation / 10)
    return BaseState(
        time=now,
        pose=pose,
        speed=(sip.left + sip.right) / 2000,
        turn_rate=turn_rate,
        sonar=[
            (disc, mm / 1000 if mm / 1000 < SONAR_MAX_RANGE else math.inf)
            for disc, mm in sip.sonar
            if disc < len(SONAR_POSES)
        ],
        stalled=bool(sip.stall & arcos.WHEELS_STALLED),
        bumped=bool(sip.stall & bumpers),
        motors_on=bool(sip.flags & arcos.MOTORS_ON),
        stop_pressed=bool(sip.flags & arcos.STOP_PRESSED),
        volts=sip.decivolts / 10,
    )

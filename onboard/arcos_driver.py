"""The client side of ARCOS: connects, keeps the wheels commanded, and reports the base's state."""

import math
from typing import NamedTuple

from lingodroids.geometry import Pose
from lingodroids.onboard import arcos_codec as arcos
from lingodroids.onboard.arcos_codec import CLOSE, STOP, Command, Sip, command
from lingodroids.onboard.arcos_config import CONFIG_PACKET, Config, decode_config
from lingodroids.onboard.arcos_search import Search
from lingodroids.onboard.arcos_session import AT_REST, Session
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.pioneer import SONAR_MAX_RANGE, SONAR_POSES

BLIND = 0.35  # with no SIP for this long, the wanted velocity is forgotten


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
    way_out: int = 0  # the sign of a speed that leaves the pressed bumpers, if there is one


class ArcosDriver:
    farewell: tuple[bytes, ...] = (STOP + command(Command.ENABLE, 0), CLOSE)

    def __init__(self) -> None:
        self.config: Config | None = None
        self.encoders: tuple[int, int] | None = None  # left and right ticks, when last asked for
        self._deframer = Deframer(arcos.FRAMING)
        self._pose = Pose()
        self._wanted = AT_REST
        self._stopped_by_hand = False
        self._link: Search | Session = Search()
        self._session: Session | None = None  # kept during a search, until it is known to be over

    @property
    def baud(self) -> int:
        return self._link.baud

    def drive(self, speed: float, turn_rate: float) -> None:
        """Set the wanted velocity. It holds for as long as SIPs come, so the caller expires it."""
        self._wanted = (round(speed * 1000), round(math.degrees(turn_rate)))

    def ask_for_encoders(self) -> None:
        if self._session:
            self._session.outbox = command(Command.ENCODER, arcos.ONCE)

    def receive(self, now: float, data: bytes) -> list[BaseState]:
        states = []
        for payload in self._deframer.payloads(now, data):
            session = self._session
            if session is None or len(payload) == 1:  # only a closed server sends an echo
                self._shake_hands(now, payload)
            elif sip := arcos.decode_sip(payload):
                if step := session.advance(now, sip):
                    session.baud, self._link = self.baud, session
                    states.append(self._state(now, step, sip, session.bumpers))
            elif payload[0] == CONFIG_PACKET:
                self.config = decode_config(payload)
                session.configure(self.config)
            else:
                self.encoders = arcos.decode_encoders(payload) or self.encoders
        return states

    def transmit(self, now: float) -> bytes:
        link = self._link
        if isinstance(link, Search) or now - link.heard > BLIND:
            self._wanted = AT_REST
        if isinstance(link, Session):
            if now < link.deadline:
                return link.transmit(now, self._wanted, may_enable=not self._stopped_by_hand)
            link = self._link = Search(link.rates, lost_at=now)
            if self._session and self._session.heard == -math.inf:
                self._session = None
                link.close_server()
        return link.transmit(now)

    def _shake_hands(self, now: float, payload: bytes) -> None:
        self._session = None
        if isinstance(self._link, Session):
            self._link = Search((self.baud,))
        if subtype := self._link.receive(now, payload):
            self._link = self._session = Session(now, arcos.position_unit(subtype), self.baud)

    def _state(self, now: float, step: Pose, sip: Sip, bumpers: int) -> BaseState:
        self._pose = self._pose.then(step)
        state = _interpret(now, self._pose, sip, bumpers)
        still_off = self._stopped_by_hand and not state.motors_on
        self._stopped_by_hand = state.stop_pressed or still_off
        return state


def _interpret(now: float, pose: Pose, sip: Sip, bumpers: int) -> BaseState:
    if sip.rotation is None:
        turn_rate = (sip.right - sip.left) / 2 * arcos.TURN_PER_WHEEL_SPEED
    else:
        turn_rate = math.radians(sip.rotation / 10)
    front, rear = divmod(sip.stall & bumpers, 1 << arcos.FIRST_FRONT_BUMPER)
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
        bumped=bool(front or rear),
        motors_on=bool(sip.flags & arcos.MOTORS_ON),
        stop_pressed=bool(sip.flags & arcos.STOP_PRESSED),
        volts=sip.decivolts / 10,
        way_out=bool(rear) - bool(front),
    )

"""The mind core: maps, listens, plays, and asks the reflex for velocities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lingodroids.core import Envelope, Lane, Message, Output
from lingodroids.games import messages as games
from lingodroids.games.catch_up import Recall, Recalled
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Request, Response
from lingodroids.games.player import Player
from lingodroids.geometry import Floats
from lingodroids.glimpse import Watch
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.messages import (
    HOST,
    ORDERS,
    SEARCHING,
    Heartbeat,
    Mark,
    Marked,
    Order,
    Status,
    Survey,
    Teleoperate,
    cast,
)
from lingodroids.onboard import hearing
from lingodroids.onboard.conduct import Conduct
from lingodroids.onboard.duty import Duty
from lingodroids.onboard.hearing import Audio, Hearing
from lingodroids.onboard.locator import Locator
from lingodroids.onboard.marks import Bounds, Marks
from lingodroids.onboard.navigator import Navigator
from lingodroids.onboard.partnership import Cue, GiveWay, Mailbox
from lingodroids.onboard.past import Diary, Past
from lingodroids.onboard.reflex import PERIOD_S, Senses
from lingodroids.onboard.safety import DRIVE_LIFE_S, Drive
from lingodroids.onboard.settings import RobotSettings, Setup
from lingodroids.onboard.steps import Decisions, Frame, Inputs, Step
from lingodroids.onboard.stopwatch import Stopwatch
from lingodroids.onboard.telemetry import Telemetry
from lingodroids.onboard.tether import Tether
from lingodroids.seeds import stream

VOCABULARY: tuple[type[Message], ...] = (
    *ORDERS,
    *games.MESSAGES,
    *hearing.MESSAGES,
    Cue,
    GiveWay,
    Heartbeat,
    Status,
    Mark,
    Recall,
    Watch,
)
DEVICE_SILENCE_S = 1.0
NOT_MARKED = "Not marked: the robot has not found its home. Drive it there."


@dataclass
class MindOutput(Output):
    drive: Drive = field(default_factory=Drive)
    sound: Floats | None = None


class Mind:
    def __init__(
        self,
        name: str,
        roster: Sequence[str],
        settings: RobotSettings,
        language: LanguageSettings,
        seed: int,
        run: str,
        past: Past | None = None,
    ) -> None:
        """Given a past with a map, it plays only once it has found where it stands on it."""
        past = past or Past(RatSlam(settings.mapping))
        life = [f"life {past.lives}"] if past.lives else []

        def rng(purpose: str) -> np.random.Generator:
            return stream(seed, name, purpose, *life)

        self.setup = Setup(name, list(roster), settings, language, seed)
        self.slam, self.marks = past.slam, past.marks
        self.tether = Tether(name, roster, run)
        entries = [entry for _, entry in past.entries]
        self.player = Player(Bounds(self.slam, self.marks), language, rng("words"), entries)
        self.player.attention |= past.attention
        self.diary = Diary(past, self.player)
        navigator = self._navigator = Navigator(
            self.slam, self.marks, settings.safety.max_speed, settings.laser, rng("escapes")
        )
        self._hearing = Hearing(name, roster, settings.hearing)
        self.telemetry = Telemetry(navigator, self.player, settings.laser)
        self._mailbox = Mailbox()
        wandering = rng("wandering")
        conduct = Conduct(
            name, roster, navigator, self._hearing, self.player, language, self._mailbox, wandering
        )
        self.duty = Duty(conduct, navigator)
        self._locator = Locator(past, settings, navigator, rng("searching"))
        self._saw_at = self._heard_at = -math.inf
        self._order_clock, self._search_clock = Stopwatch(), Stopwatch()

    @property
    def order(self) -> Order | None:
        return self.duty.order

    def step(
        self,
        now: float,
        senses: Senses,
        frame: Frame | None,
        audio: Audio | None,
        inbox: Sequence[Envelope],
    ) -> MindOutput:
        out = self._mailbox.out = MindOutput()
        self._mailbox.now = now
        self._saw_at = now if frame else self._saw_at
        self._heard_at = now if audio else self._heard_at
        for sender, message, _ in inbox:
            if isinstance(message, Heartbeat | Status):
                self.tether.receive(now, sender, message)
        fault = senses.fault or self._fault(now)
        hold = self.tether.hold(now) or fault
        searches = fault == SEARCHING and self.tether.lets_it_search(now)
        hold = "" if searches else hold
        self._navigator.sense(self._order_clock.read(now, not (hold or searches)), senses)
        self._locator.step(self._search_clock.read(now, not hold), senses, frame, out)

        out.sound, verdicts = self._hearing.step(now, audio, inbox, out)
        for verdict in verdicts:
            out.log(verdict)
            self._mailbox.verdicts[verdict.exchange] = verdict
        for sender, message, _ in inbox:
            self._receive(sender, message, out)
        finder, base = self._locator.finder, self._navigator.base
        if searches:
            self._navigator.velocity = finder.steer() if finder else (0.0, 0.0)
        elif not hold and isinstance(self.order, Teleoperate):
            self._navigator.velocity = self.tether.steer(now)
        elif not hold:
            self.duty.step(out)
        self.diary.step(now, out)
        expires = min(now + DRIVE_LIFE_S, self.tether.lease)
        out.drive = Drive(*self._navigator.velocity, expires, hold)
        self.tether.report(now, self.duty.number, fault, base.volts if base else None, out)
        self.telemetry.sense(now, senses, frame.image if frame else None, audio is not None)
        self.telemetry.step(hold, inbox, out)
        out.wake(now + PERIOD_S)
        if self.setup.settings.record:
            decisions = Decisions.of(self.slam.pose, out.drive, out.sound is not None, out)
            out.log(Step.of(Inputs(now, senses, frame, audio, inbox), decisions, out))
        return out

    def _fault(self, now: float) -> str:
        """What would make a game's outcome wrong, or hide a keep-out line."""
        if now - self._saw_at > DEVICE_SILENCE_S:
            return "camera silent"
        if isinstance(self.order, Teleoperate):
            return ""
        if self._locator.finder:  # where keep-out lines lie is unknown to a lost robot
            return SEARCHING if self.marks == Marks() else "not at home"
        if now - self._heard_at > DEVICE_SILENCE_S:
            return "microphone silent"
        partners = cast(self.order, ()) if self.order and self.duty.is_under_way else ()
        lost = [
            name for name in partners if name != self.setup.name and self.tether.has_lost(now, name)
        ]
        return f"no radio link to {lost[0]}" if lost else ""

    def _receive(self, sender: str, message: Message, out: Output) -> None:
        match message:
            case Order() if sender == HOST and message.number > self.duty.number:
                out.log(message)
                self._mailbox.begin(message.number)
                self.duty.take(message)
                if isinstance(message, Survey):
                    out.send(HOST, self.telemetry.snapshot(message.number), Lane.TELEMETRY)
            case Mark() if sender == HOST and self._locator.finder:
                out.send(HOST, Marked(NOT_MARKED))
            case Mark() if sender == HOST:
                out.log(message)
                self.marks.add(message, self.slam.here)
                out.send(HOST, Marked(self.marks.describe()))
            case Recall() if sender == HOST:
                self.duty.drop()
                held = self.diary.games(self._mailbox.now)
                out.send(HOST, Recalled(message.time, held, self.setup.language.overhear))
            case Cue():
                self._mailbox.cues[message.order, message.turn] = message.words
            case GiveWay():
                self._mailbox.is_in_the_way = True
            case Request():
                self._mailbox.requests[message.game] = message
            case Response() if message.request.game not in self.player.journal:
                # The speaker has committed the game, so it counts whatever the order is by now.
                out.log(self.player.learn(message))

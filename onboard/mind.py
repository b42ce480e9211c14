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
from lingodroids.geometry import Floats, Pose, arc
from lingodroids.glimpse import Watch
from lingodroids.mapping.ratslam import MappingSettings, RatSlam
from lingodroids.mapping.recordings.runs import RecordedFrame
from lingodroids.messages import (
    HOST,
    ORDERS,
    SEARCHING,
    Done,
    Heartbeat,
    Mark,
    Marked,
    Order,
    Snapshot,
    Status,
    Survey,
    Teleoperate,
    WordKind,
    cast,
)
from lingodroids.onboard import hearing
from lingodroids.onboard.arcos_driver import BaseState
from lingodroids.onboard.conduct import Conduct
from lingodroids.onboard.finder import HOME_M, ROLLED_M, Finder, Spot
from lingodroids.onboard.hearing import Audio, Hearing, HearingSettings
from lingodroids.onboard.marks import Marks
from lingodroids.onboard.navigator import Navigator, Script
from lingodroids.onboard.partnership import Cue, GiveWay, Mailbox
from lingodroids.onboard.past import Diary, Past
from lingodroids.onboard.reflex import PERIOD_S, Senses
from lingodroids.onboard.safety import Drive, SafetySettings
from lingodroids.onboard.scanner import Scan
from lingodroids.onboard.steps import Decisions, Frame, Inputs, Step
from lingodroids.onboard.telemetry import Telemetry
from lingodroids.onboard.tether import Tether
from lingodroids.seeds import stream
from lingodroids.settings import Settings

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
DRIVE_LIFE_S = 0.25
SCAN_LIFE_S = 0.25
DEVICE_SILENCE_S = 1.0
STALL_S = 1.0  # between two steps


class RobotSettings(Settings, frozen=True):
    laser: bool = True
    record: bool = False
    safety: SafetySettings = SafetySettings()
    mapping: MappingSettings = MappingSettings()
    hearing: HearingSettings = HearingSettings()


class Setup(Message, frozen=True):
    """What a recording mind was built from, so that a replay can build it again."""

    name: str
    roster: list[str]
    settings: RobotSettings
    language: LanguageSettings
    seed: int
    is_halted: bool = False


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
        self.order: Order | None = None
        self.player = Player(self.slam.map, language, rng("words"), [e for _, e in past.entries])
        self.player.attention |= past.attention
        self.diary = Diary(past, self.player)
        self._navigator = _navigator(self.slam, self.marks, settings, rng("escapes"))
        self._hearing = Hearing(name, roster, settings.hearing)
        self.telemetry = Telemetry(self._navigator, self.player, settings.laser)
        self._mailbox = Mailbox()
        self._conduct = Conduct(
            name,
            roster,
            self._navigator,
            self._hearing,
            self.player,
            language,
            self._mailbox,
            rng("wandering"),
        )
        self._recording = settings.record
        self._scan: Scan | None = None
        self._name = name
        self._finder = _finder(past, settings, rng("searching")) if past.experiences else None
        self._saw_at = self._heard_at = -math.inf
        self._stepped_at: float | None = None
        self._held_s = 0.0  # scripts and their time limits run on a clock that leaves this out
        self._script: Script[str] | None = None
        self._standing_by: Script[None] | None = None
        self._give_up_at = math.inf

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
        elapsed, self._stepped_at = now - (self._stepped_at or now), now
        self._held_s += elapsed if hold or elapsed > STALL_S else 0

        self._navigator.sense(now - self._held_s, senses)
        if self._finder:
            self._finder.scout.sense(now - self._held_s, senses)
        self._scan = senses.scans[-1] if senses.scans else self._scan
        if base := self._navigator.base:
            self._map(base, frame, out)

        out.sound, verdicts = self._hearing.step(now, audio, inbox, out)
        for verdict in verdicts:
            out.log(verdict)
            self._mailbox.verdicts[verdict.exchange] = verdict
        for sender, message, _ in inbox:
            self._receive(sender, message, out)
        if searches:
            self._navigator.velocity = self._finder.steer() if self._finder else (0.0, 0.0)
        elif not hold:
            self._act(now, out)
        self.diary.step(now, out)
        expires = min(now + DRIVE_LIFE_S, self.tether.lease)
        out.drive = Drive(*self._navigator.velocity, expires, hold)
        self.tether.report(now, self._number, fault, base.volts if base else None, out)
        self.telemetry.sense(now, senses, frame.image if frame else None, audio is not None)
        self.telemetry.step(hold, inbox, out)
        out.wake(now + PERIOD_S)
        if self._recording:
            decisions = Decisions.of(self.slam.pose, out.drive, out.sound is not None, out)
            out.log(Step.of(Inputs(now, senses, frame, audio, inbox), decisions, out))
        return out

    @property
    def _number(self) -> int:
        return self.order.number if self.order else -1

    def _fault(self, now: float) -> str:
        """What would make a game's outcome wrong, or hide a keep-out line."""
        if now - self._saw_at > DEVICE_SILENCE_S:
            return "camera silent"
        if isinstance(self.order, Teleoperate):
            return ""
        if self._finder:  # where keep-out lines lie is unknown to a lost robot
            return SEARCHING if self.marks == Marks() else "not at home"
        if now - self._heard_at > DEVICE_SILENCE_S:
            return "microphone silent"
        partners = cast(self.order, ()) if self.order and self._script else ()
        lost = [name for name in partners if name != self._name and self.tether.has_lost(now, name)]
        return f"no radio link to {lost[0]}" if lost else ""

    def _map(self, base: BaseState, frame: Frame | None, out: Output) -> None:
        """The frame, the scan and the odometry were captured at different times."""
        time = frame.time if frame else base.time
        pose, scan = _pose_at(base, time), None
        if frame and self._scan and abs(time - self._scan.time) <= SCAN_LIFE_S:
            scan = self._scan.points(pose.to(_pose_at(base, self._scan.time)))
        if self._finder and not (frame and self._finder.look(time, pose, frame.image, scan)):
            return
        self._finder = None
        self.slam.update(time, pose, frame.image if frame else None, scan)
        if frame and self._recording:
            out.log(RecordedFrame.of(time, pose, frame.image, scan))

    def _receive(self, sender: str, message: Message, out: Output) -> None:
        match message:
            case Order() if sender == HOST and message.number > self._number:
                out.log(message)
                self.order, self._give_up_at = message, self._navigator.now + message.limit_s
                self._mailbox.begin(message.number)
                self._script = self._conduct.carry_out(message)
                if isinstance(message, Survey):
                    out.send(HOST, self._snapshot(), Lane.TELEMETRY)
            case Mark() if sender == HOST and self._finder:
                out.send(
                    HOST, Marked("Not marked: the robot has not found its home. Drive it there.")
                )
            case Mark() if sender == HOST:
                out.log(message)
                self.marks.add(message, self.slam.here)
                out.send(HOST, Marked(self.marks.describe()))
            case Recall() if sender == HOST:
                self._script = self._standing_by = None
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

    def _act(self, now: float, out: Output) -> None:
        if isinstance(self.order, Teleoperate):
            self._navigator.velocity = self.tether.steer(now)
            return
        if self._script is None:
            if self._standing_by:
                next(self._standing_by)
                self._navigator.keep_out()
            return
        problem = "out of time"
        if self._navigator.now < self._give_up_at:
            try:
                next(self._script)
                self._navigator.keep_out()
                return
            except StopIteration as end:
                problem = end.value
        self._script, self._standing_by = None, self._conduct.stand_by(self._number)
        out.send(HOST, Done(self._number, problem))

    def _snapshot(self) -> Snapshot:
        chart = self.slam.map
        ends = np.searchsorted(chart.live, chart.links.ends)
        return Snapshot(
            order=self._number,
            experiences=[(x, y) for x, y, _ in chart.poses[chart.live].tolist()],
            born=[chart.born[experience] for experience in chart.live],
            links=[(start, end) for start, end in ends.tolist()],
            uses={kind: self.player.uses(kind) for kind in WordKind},
            meetings=self.player.meetings(),
            readings=self.player.readings(),
        )


def _navigator(
    slam: RatSlam, marks: Marks, settings: RobotSettings, rng: np.random.Generator
) -> Navigator:
    return Navigator(slam, marks, settings.safety.max_speed, settings.laser, rng)


def _finder(past: Past, settings: RobotSettings, rng: np.random.Generator) -> Finder:
    slam, marks, last = past.slam, past.marks, past.last_seen_at
    spots = [Spot(last, ROLLED_M)] if last else []
    if marks.home or not last:
        spots.append(Spot(slam.map.locate(marks.home or slam.here), HOME_M))
    return Finder(slam, spots, _navigator(RatSlam(slam.settings), Marks(), settings, rng))


def _pose_at(base: BaseState, time: float) -> Pose:
    lag = time - base.time
    return base.pose.then(arc(base.speed * lag, base.turn_rate * lag))

"""The mind core: maps, listens, plays, and asks the reflex for velocities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lingodroids.core import Envelope, Lane, Message, Output
from lingodroids.games import messages as games
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Request, Response
from lingodroids.games.player import Player
from lingodroids.geometry import Floats, Pose, arc
from lingodroids.mapping.ratslam import MappingSettings, RatSlam
from lingodroids.mapping.recordings.runs import RecordedFrame
from lingodroids.mapping.senses.contrast import Image
from lingodroids.messages import (
    HOST,
    ORDERS,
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
from lingodroids.onboard.hearing import Audio, Hearing, HearingSettings
from lingodroids.onboard.marks import Marks
from lingodroids.onboard.navigator import Navigator, Script
from lingodroids.onboard.partnership import Cue, Mailbox
from lingodroids.onboard.reflex import PERIOD_S, Senses
from lingodroids.onboard.safety import Drive, SafetySettings
from lingodroids.onboard.scanner import Scan
from lingodroids.onboard.tether import Tether
from lingodroids.seeds import stream
from lingodroids.settings import Settings

VOCABULARY: tuple[type[Message], ...] = (
    *ORDERS,
    *games.MESSAGES,
    *hearing.MESSAGES,
    Cue,
    Heartbeat,
    Status,
    Mark,
)
DRIVE_LIFE_S = 0.25
SCAN_LIFE_S = 0.25
DEVICE_SILENCE_S = 1.0
STALL_S = 1.0  # between two steps
HOME_M = 1.0
STEADY, STEADY_S = 0.08, 3.0  # metres or radians


class RobotSettings(Settings, frozen=True):
    laser: bool = True
    record: bool = False
    safety: SafetySettings = SafetySettings()
    mapping: MappingSettings = MappingSettings()
    hearing: HearingSettings = HearingSettings()


class Frame(NamedTuple):
    time: float
    image: Image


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
        marked: tuple[RatSlam, Marks] | None = None,
    ) -> None:
        """Given a `marked` map, it moves only once it has seen that it stands at its home there."""
        self.slam, self.marks = marked or (RatSlam(settings.mapping), Marks())
        self.tether = Tether(name, roster, run)
        self.order: Order | None = None
        self.player = Player(self.slam.map, language, stream(seed, name, "words"))
        self._navigator = Navigator(
            self.slam,
            self.marks,
            settings.safety.max_speed,
            settings.laser,
            stream(seed, name, "escapes"),
        )
        self._hearing = Hearing(name, roster, settings.hearing)
        self._mailbox = Mailbox()
        self._conduct = Conduct(
            name,
            self._navigator,
            self._hearing,
            settings.hearing.range_m,
            self.player,
            self._mailbox,
            stream(seed, name, "wandering"),
        )
        self._recording = settings.record
        self._scan: Scan | None = None
        self._name = name
        self._is_lost = marked is not None
        self._home = self.slam.map.locate(self.marks.home or self.slam.here)
        self._steady: tuple[float, Pose] | None = None  # since when, and where
        self._saw_at = self._heard_at = -math.inf
        self._stepped_at: float | None = None
        self._held_s = 0.0  # scripts and their time limits run on a clock that leaves this out
        self._script: Script[str] | None = None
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
        elapsed, self._stepped_at = now - (self._stepped_at or now), now
        self._held_s += elapsed if hold or elapsed > STALL_S else 0

        self._navigator.sense(now - self._held_s, senses)
        self._scan = senses.scans[-1] if senses.scans else self._scan
        if base := self._navigator.base:
            self._map(base, frame, out)

        out.sound, verdicts = self._hearing.step(now, audio, inbox, out)
        for verdict in verdicts:
            out.log(verdict)
            self._mailbox.verdicts[verdict.exchange] = verdict
        for sender, message, _ in inbox:
            self._receive(sender, message, out)
        if not hold:
            self._act(now, out)
        expires = min(now + DRIVE_LIFE_S, self.tether.lease)
        out.drive = Drive(*self._navigator.velocity, expires, hold)
        self.tether.report(now, self._number, fault, base.volts if base else None, out)
        out.wake(now + PERIOD_S)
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
        if self._is_lost:
            return "not at home"
        if now - self._heard_at > DEVICE_SILENCE_S:
            return "microphone silent"
        partners = cast(self.order, ()) if self.order and self._script else ()
        lost = [name for name in partners if name != self._name and self.tether.has_lost(now, name)]
        return f"no radio link to {lost[0]}" if lost else ""

    def _map(self, base: BaseState, frame: Frame | None, out: Output) -> None:
        """The frame, the scan and the odometry were captured at different times."""
        if self._is_lost:
            if frame:
                self._look_for_home(frame)
            return
        time = frame.time if frame else base.time
        pose, scan = _pose_at(base, time), None
        if frame and self._scan and abs(time - self._scan.time) <= SCAN_LIFE_S:
            scan = self._scan.points(pose.to(_pose_at(base, self._scan.time)))
        self.slam.update(time, pose, frame.image if frame else None, scan)
        if frame and self._recording:
            out.log(RecordedFrame.of(time, pose, frame.image, scan))

    def _look_for_home(self, frame: Frame) -> None:
        """It must see the same pose for a while, or else someone is still carrying it."""
        seen = self.slam.wake_near(frame.image, self._home, HOME_M)
        since, pose = self._steady = self._steady or (frame.time, self.slam.pose)
        moved = pose.to(self.slam.pose)
        if not seen or max(moved.length, abs(moved.heading)) > STEADY:
            self._steady = since, pose = frame.time, self.slam.pose
        self._is_lost = frame.time - since < STEADY_S

    def _receive(self, sender: str, message: Message, out: Output) -> None:
        match message:
            case Order() if sender == HOST and message.number > self._number:
                out.log(message)
                self.order, self._give_up_at = message, self._navigator.now + message.limit_s
                self._mailbox.begin(message.number)
                self._script = self._conduct.carry_out(message)
                if isinstance(message, Survey):
                    out.send(HOST, self._snapshot(), Lane.TELEMETRY)
            case Mark() if sender == HOST and self._is_lost:
                out.send(
                    HOST, Marked("Not marked: the robot has not found its home. Drive it there.")
                )
            case Mark() if sender == HOST:
                out.log(message)
                self.marks.add(message, self.slam.here)
                out.send(HOST, Marked(self.marks.describe()))
            case Cue():
                self._mailbox.cues[message.order, message.turn] = message.yes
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
            return
        problem = "out of time"
        if self._navigator.now < self._give_up_at:
            try:
                next(self._script)
                self._navigator.keep_out()
                return
            except StopIteration as end:
                problem = end.value
        self._script = None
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
        )


def _pose_at(base: BaseState, time: float) -> Pose:
    lag = time - base.time
    return base.pose.then(arc(base.speed * lag, base.turn_rate * lag))

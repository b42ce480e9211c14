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
from lingodroids.messages import HOST, ORDERS, Done, Order, Snapshot, Survey, WordKind
from lingodroids.onboard import hearing
from lingodroids.onboard.arcos_driver import BaseState
from lingodroids.onboard.conduct import Conduct
from lingodroids.onboard.hearing import Audio, Hearing, HearingSettings
from lingodroids.onboard.lms200 import Scan
from lingodroids.onboard.navigator import Navigator, Script
from lingodroids.onboard.partnership import Cue, Mailbox
from lingodroids.onboard.reflex import PERIOD_S, Senses
from lingodroids.onboard.safety import Drive, SafetySettings
from lingodroids.seeds import stream
from lingodroids.settings import Settings

VOCABULARY: tuple[type[Message], ...] = (*ORDERS, *games.MESSAGES, *hearing.MESSAGES, Cue)
DRIVE_LIFE_S = 0.25
SCAN_LIFE_S = 0.25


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
    ) -> None:
        self.slam = RatSlam(settings.mapping)
        self.player = Player(self.slam.map, language, stream(seed, name, "words"))
        self._navigator = Navigator(
            self.slam, settings.safety.max_speed, settings.laser, stream(seed, name, "escapes")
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
        self._order = -1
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
        self._navigator.sense(now, senses)
        self._scan = senses.scans[-1] if senses.scans else self._scan
        if self._navigator.base:
            self._map(self._navigator.base, frame, out)

        out.sound, verdicts = self._hearing.step(now, audio, inbox, out)
        for verdict in verdicts:
            out.log(verdict)
            self._mailbox.verdicts[verdict.exchange] = verdict
        for sender, message, _ in inbox:
            self._receive(now, sender, message, out)
        self._act(now, out)
        out.drive = Drive(*self._navigator.velocity, expires=now + DRIVE_LIFE_S)
        out.wake(now + PERIOD_S)
        return out

    def _map(self, base: BaseState, frame: Frame | None, out: Output) -> None:
        """The frame, the scan and the odometry were captured at different times."""
        time = frame.time if frame else base.time
        pose, scan = _pose_at(base, time), None
        if frame and self._scan and abs(time - self._scan.time) <= SCAN_LIFE_S:
            scan = self._scan.points(pose.to(_pose_at(base, self._scan.time)))
        self.slam.update(time, pose, frame.image if frame else None, scan)
        if frame and self._recording:
            out.log(RecordedFrame.of(time, pose, frame.image, scan))

    def _receive(self, now: float, sender: str, message: Message, out: Output) -> None:
        match message:
            case Order() if sender == HOST and message.number > self._order:
                out.log(message)
                self._order, self._give_up_at = message.number, now + message.limit_s
                self._mailbox.begin(message.number)
                self._script = self._conduct.carry_out(message)
                if isinstance(message, Survey):
                    out.send(HOST, self._snapshot(), Lane.TELEMETRY)
            case Cue():
                self._mailbox.cues[message.order, message.turn] = message.yes
            case Request():
                self._mailbox.requests[message.game] = message
            case Response() if message.request.game not in self.player.journal:
                # The speaker has committed the game, so it counts whatever the order is by now.
                out.log(self.player.learn(message))

    def _act(self, now: float, out: Output) -> None:
        if self._script is None:
            return
        problem = "out of time"
        if now < self._give_up_at:
            try:
                next(self._script)
                return
            except StopIteration as end:
                problem = end.value
        self._script = None
        out.send(HOST, Done(self._order, problem))

    def _snapshot(self) -> Snapshot:
        chart = self.slam.map
        ends = np.searchsorted(chart.live, chart.links.ends)
        return Snapshot(
            order=self._order,
            experiences=[(x, y) for x, y, _ in chart.poses[chart.live].tolist()],
            born=[chart.born[experience] for experience in chart.live],
            links=[(start, end) for start, end in ends.tolist()],
            uses={kind: self.player.uses(kind) for kind in WordKind},
            meetings=self.player.meetings(),
        )


def _pose_at(base: BaseState, time: float) -> Pose:
    lag = time - base.time
    return base.pose.then(arc(base.speed * lag, base.turn_rate * lag))

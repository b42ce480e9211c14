"""One step of the mind as its log records it: all that came in, and what it decided."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import msgspec
import numpy as np

from lingodroids.core import Envelope, Lane, Message, Output
from lingodroids.geometry import Pose
from lingodroids.mapping.recordings.pictures import decode
from lingodroids.mapping.recordings.runs import RecordedFrame
from lingodroids.mapping.senses.contrast import Image
from lingodroids.onboard.arcos_driver import BaseState
from lingodroids.onboard.hearing import Audio
from lingodroids.onboard.past import Tracked
from lingodroids.onboard.reflex import Senses
from lingodroids.onboard.safety import Drive
from lingodroids.onboard.scanner import Scan

RANGE, SAMPLE = np.dtype("<f8"), np.dtype("<f4")
NO_ECHO = -1.0  # JSON has no infinity


class Frame(NamedTuple):
    time: float
    image: Image


class Inputs(NamedTuple):
    now: float
    senses: Senses
    frame: Frame | None
    audio: Audio | None
    inbox: Sequence[Envelope]


class Decisions(msgspec.Struct, frozen=True):
    pose: Pose  # on its map
    velocity: tuple[float, float]
    hold: str
    beeped: bool
    said: list[str]  # each record and each control message, as text

    @classmethod
    def of(cls, pose: Pose, drive: Drive, beeped: bool, out: Output) -> Self:
        told = [(f"to {peer}", each) for peer, each, lane in out.mail if lane is Lane.CONTROL]
        told += [
            ("log", each) for each in out.records if not isinstance(each, Tracked | RecordedFrame)
        ]
        said = [f"{where}: {msgspec.json.encode(each).decode()}" for where, each in told]
        speed, turn_rate, _, hold = drive
        return cls(Pose(*map(float, pose)), (float(speed), float(turn_rate)), hold, beeped, said)


class Step(Message, frozen=True):
    now: float
    base: list[BaseState]
    scans: list[tuple[float, bytes]]
    fault: str
    frame: tuple[float, bytes] | None  # with no PNG, it is that of the step's RecordedFrame
    audio: tuple[float, int, bytes] | None
    inbox: list[tuple[str, bytes]]  # each sender, and the message as it is on the wire
    decisions: Decisions

    @classmethod
    def of(cls, inputs: Inputs, decisions: Decisions, out: Output) -> Self:
        now, senses, frame, audio, inbox = inputs
        is_logged = any(isinstance(record, RecordedFrame) for record in out.records)
        png = b"" if is_logged or not frame else cv2.imencode(".png", frame.image)[1].tobytes()
        return cls(
            now,
            [_with_echoes(base, math.inf, NO_ECHO) for base in senses.base],
            [(time, ranges.astype(RANGE).tobytes()) for time, ranges in senses.scans],
            senses.fault,
            (frame.time, png) if frame else None,
            (audio.time, audio.index, audio.samples.astype(SAMPLE).tobytes()) if audio else None,
            [(sender, msgspec.msgpack.encode(message)) for sender, message, _ in inbox],
            decisions,
        )

    def inputs(self, last_png: bytes, wire: msgspec.msgpack.Decoder[Message]) -> Inputs:
        base = [_with_echoes(each, NO_ECHO, math.inf) for each in self.base]
        scans = [Scan(time, np.frombuffer(ranges, RANGE).copy()) for time, ranges in self.scans]
        frame = audio = None
        if self.frame:
            frame = Frame(self.frame[0], decode(self.frame[1] or last_png))
        if self.audio:
            audio = Audio(*self.audio[:2], np.frombuffer(self.audio[2], SAMPLE).copy())
        inbox = [Envelope(sender, wire.decode(message)) for sender, message in self.inbox]
        return Inputs(self.now, Senses(base, scans, self.fault), frame, audio, inbox)


def _with_echoes(base: BaseState, old: float, new: float) -> BaseState:
    return base._replace(sonar=[(disc, new if m == old else m) for disc, m in base.sonar])

"""What a run has shown so far: a fold over the host's journal."""

from collections.abc import Sequence

import numpy as np

from lingodroids.core import Message
from lingodroids.games.coherence import align_maps
from lingodroids.games.lexicon import LanguageSettings, Lexicon
from lingodroids.games.rules import load_rules
from lingodroids.geometry import Pose
from lingodroids.host.agenda import Stage
from lingodroids.host.journal import GamePlayed, GoToPlayed, Note, OrderFinished, Surveyed
from lingodroids.messages import Game, Snapshot, WordKind, WordUse

UNSURVEYED = Snapshot(order=-1, experiences=[], born=[], links=[], uses={}, meetings={})


class Results:
    def __init__(self, robots: Sequence[str], language: LanguageSettings) -> None:
        self.robots = tuple(robots)
        self.games: list[GamePlayed] = []
        self.go_tos: list[GoToPlayed] = []
        self.notes: list[Note] = []
        self.troubled_orders: list[OrderFinished] = []
        self.rules = load_rules(language)
        self._language = language
        self._visited_words: set[str] = set()
        self._snapshots: dict[tuple[str, Stage], Snapshot] = {}
        self._frames: dict[tuple[str, Stage], Pose] = {}

    def add(self, record: Message) -> None:
        match record:
            case GamePlayed(order=order, response=response):
                self.games.append(record)
                if order.kind == Game.WHERE_ARE_WE:
                    self._visited_words.add(response.word)
            case GoToPlayed():
                self.go_tos.append(record)
            case Surveyed(stage, robot, snapshot):
                self._snapshots[robot, stage] = snapshot
                self._frames.clear()
            case Note():
                self.notes.append(record)
            case OrderFinished(problems=problems) if problems:
                self.troubled_orders.append(record)

    def is_imagined(self, kind: WordKind, word: str) -> bool:
        """Whether a word names a place where the robots never stood to name it."""
        return kind == WordKind.TOPONYM and word not in self._visited_words

    def surveyed(self, stage: Stage) -> list[str]:
        """A robot that joins late is missing from the first surveys."""
        return [robot for robot in self.robots if (robot, stage) in self._snapshots]

    def is_surveyed(self, stage: Stage) -> bool:
        return len(self.surveyed(stage)) >= 2

    def snapshot(self, robot: str, stage: Stage) -> Snapshot:
        """In the robot's own frame, and empty if it sent none."""
        return self._snapshots.get((robot, stage), UNSURVEYED)

    def frame(self, robot: str, stage: Stage) -> Pose:
        """What carries a robot's map into the first robot's frame, judged by the maps alone."""
        first = self.robots[0]
        if robot == first:
            return Pose()
        if (robot, stage) not in self._frames:
            moving, fixed = self.snapshot(robot, stage), self.snapshot(first, stage)
            self._frames[robot, stage] = align_maps(moving, fixed)
        return self._frames[robot, stage]

    def lexicon(
        self, robot: str, stage: Stage, kind: WordKind, frame: Pose | None = None
    ) -> Lexicon:
        """Toponyms are carried by `frame`, or else into the first robot's frame."""
        uses = self.snapshot(robot, stage).uses.get(kind, [])
        if kind is WordKind.TOPONYM:
            carry = (frame or self.frame(robot, stage)).carry
            uses = [WordUse(word, tuple(carry(np.array(point)))) for word, point in uses]
        return self.rules.lexicon(kind, uses, self._language)

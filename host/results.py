"""What a run has shown so far: a fold over the host's journal."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lingodroids.core import Message
from lingodroids.games.lexicon import LanguageSettings, Lexicon
from lingodroids.games.rules import load_rules
from lingodroids.geometry import Pose
from lingodroids.host.agenda import Stage
from lingodroids.host.alignment import align_all
from lingodroids.host.journal import (
    DoorsOpened,
    GamePlayed,
    GoToPlayed,
    Interrupted,
    MeetingMissed,
    Note,
    OrderFinished,
    OrderGiven,
    StageSkipped,
    Surveyed,
)
from lingodroids.messages import Game, GoHome, Snapshot, WordKind, WordUse, cast

UNSURVEYED = Snapshot(order=-1, experiences=[], born=[], links=[], uses={}, meetings={})


class Results:
    def __init__(self, robots: Sequence[str], language: LanguageSettings) -> None:
        self.robots = tuple(robots)
        self.games: list[GamePlayed] = []
        self.go_tos: list[GoToPlayed] = []
        self.notes: list[Note] = []
        self.troubled_orders: list[OrderFinished] = []
        self.events = Counter[str]()  # that have no outcome to count
        self.doors_opened = self.is_complete = False
        self.rules = load_rules(language)
        self._language = language
        self._visited_words: set[str] = set()
        self._snapshots: dict[tuple[str, Stage], Snapshot] = {}
        self._frames: dict[Stage, dict[str, Pose]] = {}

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
                self.is_complete |= self.is_surveyed(Stage.FINAL)
            case OrderGiven(order=GoHome()):  # after the last stage, if that is not the final one
                self.is_complete = True
            case DoorsOpened():
                self.doors_opened = True
            case Interrupted():
                self.events[f"An order was cut short: {record.reason}"] += 1
            case MeetingMissed():
                self.events["A where-are-we game found no pair in time"] += 1
            case StageSkipped(stage):
                self.events[f"The operator skipped the {stage} stage"] += 1
            case Note():
                self.notes.append(record)
            case OrderFinished(problems=problems) if problems:
                self.troubled_orders.append(record)

    def is_imagined(self, kind: WordKind, word: str) -> bool:
        """Whether a word names a place where the robots never stood to name it."""
        return kind == WordKind.TOPONYM and word not in self._visited_words

    def surveyed(self, stage: Stage) -> list[str]:
        return [robot for robot in self.robots if (robot, stage) in self._snapshots]

    def members(self, stage: Stage) -> list[str]:
        """The surveyed robots, less the newcomers, which play no game in the first two stages."""
        early, robots = (Stage.EXPLORATION, Stage.INITIAL), self.surveyed(stage)
        played: list[GamePlayed | GoToPlayed] = [*self.games, *self.go_tos]
        founders = {name for game in played if game.stage in early for name in cast(game.order, ())}
        return (
            [name for name in robots if name in founders] if founders and stage in early else robots
        )

    def is_surveyed(self, stage: Stage) -> bool:
        return len(self.surveyed(stage)) >= 2

    @property
    def last_survey(self) -> Stage:
        return next(filter(self.is_surveyed, reversed(Stage)), Stage.EXPLORATION)

    def snapshot(self, robot: str, stage: Stage) -> Snapshot:
        """In the robot's own frame, and empty if it sent none."""
        return self._snapshots.get((robot, stage), UNSURVEYED)

    def frame(self, robot: str, stage: Stage) -> Pose:
        """What carries a robot's map into the first robot's frame, judged by the maps alone."""
        if stage not in self._frames:
            self._frames[stage] = align_all({r: self.snapshot(r, stage) for r in self.robots})
        return self._frames[stage][robot]

    def lexicon(
        self, robot: str, stage: Stage, kind: WordKind, frame: Pose | None = None
    ) -> Lexicon:
        """Toponyms are carried by `frame`, or else into the first robot's frame."""
        uses = self.snapshot(robot, stage).uses.get(kind, [])
        if kind is WordKind.TOPONYM:
            carry = (frame or self.frame(robot, stage)).carry
            uses = [WordUse(word, tuple(carry(np.array(point)))) for word, point in uses]
        return self.rules.lexicon(kind, uses, self._language)

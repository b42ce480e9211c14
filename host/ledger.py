"""What is left of an experiment: a fold over the host's journal."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from lingodroids.core import Message
from lingodroids.host.agenda import Stage, Task
from lingodroids.host.journal import (
    DoorsOpened,
    GamePlayed,
    GoToPlayed,
    Interrupted,
    MeetingMissed,
    OrderFinished,
    OrderGiven,
    StageSkipped,
)
from lingodroids.messages import Game, GoHome, Mingle, Play, Survey

MEETING_TRIES = 50  # for one game, by robots that heard each other and then did not


class Ledger:
    def __init__(self, tasks: Iterable[Task]) -> None:
        self._agenda = {(task.stage, task.place): task for task in tasks}
        self.todo = dict(self._agenda)  # in order, with those that are under way
        self.orders: list[OrderGiven] = []  # by number
        self.games: dict[int, tuple[Stage, Play]] = {}  # each one's latest order
        self.unfinished: dict[int, OrderGiven] = {}  # by number; mingling needs no end
        self.recorded: dict[int, GamePlayed] = {}
        self.visited_words: set[str] = set()
        self.speeches: Counter[str] = Counter()
        self.doors_open = False
        self._misses: Counter[int] = Counter()

    @property
    def progress(self) -> tuple[int, int]:
        """How many tasks are finished, of how many."""
        return len(self._agenda) - len(self.todo), len(self._agenda)

    def apply(self, record: Message) -> None:
        match record:
            case OrderGiven(stage, place, order):
                self.orders.append(record)
                if not isinstance(order, Mingle):
                    self.unfinished[order.number] = record
                if isinstance(order, Play):
                    self.games[order.game] = stage, order
                    # If it is cut short, the same two robots play it again.
                    if task := self.todo.get((stage, place)):
                        pair = order.speaker, order.hearer
                        robots = pair if task.awaits_encounter else task.robots
                        self.todo[stage, place] = task._replace(order=order, robots=robots)
            case GamePlayed(order=order, response=response):
                self.recorded[order.game] = record
                if order.kind == Game.WHERE_ARE_WE:
                    self.visited_words.add(response.word)
                    self.speeches[order.speaker] += 1
            case GoToPlayed(order=order):
                self._finish(self.orders[order.number])
            case OrderFinished(number):
                self._finish(self.orders[number])
            case Interrupted(order=order):
                self.unfinished.pop(order.number, None)
                if isinstance(order, Play) and order.kind == Game.GO_TO:
                    self._part_again(self.orders[order.number])
            case MeetingMissed(stage, place):
                self.todo.pop((stage, place), None)
            case StageSkipped(stage):
                self._drop(stage, spared=(Survey, GoHome))
            case DoorsOpened():
                self.doors_open = True

    def _finish(self, given: OrderGiven) -> None:
        order, key = given.order, (given.stage, given.place)
        self.unfinished.pop(order.number, None)
        if isinstance(order, Survey):  # by stage, as the journal may be of another agenda
            self._drop(given.stage, spared=(GoHome,))
        elif isinstance(order, Play) and key in self.todo and self._is_missed_meeting(order):
            task = self._agenda[key]
            self.todo[key] = task._replace(order=replace(task.order, game=order.game))
        else:
            self.todo.pop(key, None)

    def _part_again(self, go_to: OrderGiven) -> None:
        """A game that was cut short near its goal would otherwise be a free meeting."""
        parting = go_to.stage, go_to.place - 1
        self.todo = {
            key: self.todo.get(key, task)
            for key, task in self._agenda.items()
            if key in self.todo or key == parting
        }

    def _is_missed_meeting(self, order: Play) -> bool:
        if order.kind != Game.WHERE_ARE_WE or order.game in self.recorded:
            return False
        self._misses[order.game] += 1
        return self._misses[order.game] < MEETING_TRIES

    def _drop(self, stage: Stage, spared: tuple[type[Message], ...]) -> None:
        self.todo = {
            key: task
            for key, task in self.todo.items()
            if task.stage is not stage or isinstance(task.order, spared)
        }

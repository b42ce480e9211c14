"""The director core: gives each robot one order at a time, and journals what they report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from msgspec.structs import replace

from lingodroids.core import Envelope, Message, Output
from lingodroids.games.messages import Response, Trip
from lingodroids.host.agenda import ANYONE, ExperimentSettings, Stage, Task, agenda
from lingodroids.host.journal import (
    DoorsOpened,
    GamePlayed,
    GoToPlayed,
    Interrupted,
    MeetingMissed,
    OrderFinished,
    OrderGiven,
    StageSkipped,
    Surveyed,
)
from lingodroids.host.ledger import Ledger
from lingodroids.messages import (
    Done,
    Encounter,
    Errand,
    Explore,
    Game,
    Mingle,
    Play,
    Snapshot,
    Survey,
    cast,
)

VOCABULARY: tuple[type[Message], ...] = (Done, Encounter, Snapshot, Response, Trip)
UNPLANNED = -1  # the place of a task that is not on the agenda


@dataclass
class Underway:
    """An order that robots are on, and what each has reported of it."""

    task: Task
    started: float
    problems: dict[str, str] = field(default_factory=dict)
    trips: dict[str, Trip] = field(default_factory=dict)
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    encounter: Encounter | None = None

    @property
    def robots(self) -> Sequence[str]:
        return cast(self.task.order, self.task.robots)

    @property
    def is_reported(self) -> bool:
        reports = self.snapshots if isinstance(self.task.order, Survey) else self.problems
        return all(robot in reports for robot in self.robots)

    def receive(self, sender: str, message: Message) -> None:
        order = self.task.order
        match message:
            case Done() if message.order == order.number:
                self.problems[sender] = message.problem
            case Snapshot() if message.order == order.number:
                self.snapshots[sender] = message
            case Encounter() if message.order == order.number:
                self.encounter = message
            case Trip() if isinstance(order, Play) and message.game == order.game:
                self.trips[sender] = message


class Director:
    """Given the journal of an earlier life, it gives the unfinished tasks again."""

    def __init__(
        self, settings: ExperimentSettings, robots: Sequence[str], journal: Iterable[Message] = ()
    ) -> None:
        self.underway: dict[str, Underway] = {}  # by robot
        self._settings = settings
        self._robots = tuple(robots)
        self._ledger = Ledger(agenda(settings, robots))
        self._skipping: Stage | None = None
        self._errand: str | None = None
        self._has_news = True
        for record in journal:
            self._ledger.apply(record)

    @property
    def task(self) -> Task | None:
        """The first that is unfinished."""
        return next(iter(self._ledger.todo.values()), None)

    @property
    def stage(self) -> Stage | None:
        return task.stage if (task := self.task) else None

    @property
    def progress(self) -> tuple[int, int]:
        return self._ledger.progress

    @property
    def played(self) -> Iterable[GamePlayed]:
        return self._ledger.recorded.values()

    @property
    def wants_doors_open(self) -> bool:
        if not (task := self.task) or self._ledger.doors_open:
            return False
        return task.stage is Stage.FURTHER_EXPLORATION and isinstance(task.order, Explore)

    def skip_stage(self) -> None:
        """At the next step, go on to the survey that ends this stage."""
        self._skipping = self.stage

    def send_to(self, word: str) -> None:
        """At the next step, send everyone to a toponym. The experiment then carries on."""
        self._errand = word

    def interrupt(self, now: float, reason: str, out: Output) -> None:
        """Abandon every order, and any that an earlier life left. Their tasks are given again."""
        for given in list(self._ledger.unfinished.values()):
            self._record(Interrupted(given.stage, now, given.order, reason), out)
        self.underway.clear()
        self._has_news = True

    def step(self, now: float, inbox: Sequence[Envelope], doors_open: bool = False) -> Output:
        """`doors_open` is the operator's word that they are."""
        out = Output()
        if doors_open and self.wants_doors_open:
            self._record(DoorsOpened(), out)
        for sender, message, _ in inbox:
            if isinstance(message, Response):
                self.note_game(now, sender, message, out)
            elif underway := self.underway.get(sender):
                underway.receive(sender, message)
                if underway.is_reported:
                    self._finish(now, underway, out)
                elif message is underway.encounter:
                    self._pair_up(now, sender, message, out)
        self._obey_operator(now, out)
        if self._has_news and not self.wants_doors_open:
            self._schedule(now, out)
            self._has_news = False
        return out

    def _obey_operator(self, now: float, out: Output) -> None:
        if self._skipping or self._errand:
            self.interrupt(now, "the operator's order", out)
        if self._skipping:
            self._record(StageSkipped(self._skipping), out)
        if self._errand:
            errand = Errand(0, self._settings.go_to_limit_s, self._errand)
            self._give(now, Task(self.stage or Stage.FINAL, UNPLANNED, errand, self._robots), out)
        self._skipping = self._errand = None

    def _schedule(self, now: float, out: Output) -> None:
        """Only where-are-we games go side by side: pairs that travel at once jam the doorways."""
        busy = {r for r, on in self.underway.items() if not isinstance(on.task.order, Mingle)}
        if (task := self.task) and not task.is_meeting and not busy:
            self._give(now, task, out)
        for task in list(self._meetings()):
            if not task.awaits_encounter and busy.isdisjoint(task.robots):  # it was cut short
                self._give(now, task, out)
                busy.update(task.robots)
        if task := self._next_meeting():
            mingle = Mingle(0, self._settings.meeting_limit_s)
            for robot in task.robots:
                if robot not in self.underway:
                    self._give(now, Task(task.stage, UNPLANNED, mingle, (robot,)), out)

    def _pair_up(self, now: float, robot: str, encounter: Encounter, out: Output) -> None:
        """Two robots that report the same exchange of beeps play the next where-are-we game."""
        other = self.underway.get(encounter.partner)
        if not (other and other.encounter and other.encounter.exchange == encounter.exchange):
            return
        if not (task := self._next_meeting()) or not isinstance(order := task.order, Play):
            return
        speeches, pupil = self._ledger.speeches, order.hearer
        speaker, hearer = sorted(
            (robot, encounter.partner), key=lambda name: (name == pupil, speeches[name], name)
        )
        if pupil in (ANYONE, hearer) and {speaker, hearer} <= set(task.robots):
            order = replace(order, speaker=speaker, hearer=hearer)
            self._give(now, task._replace(order=order, robots=(speaker, hearer)), out)

    def _meetings(self) -> Iterator[Task]:
        return takewhile(lambda task: task.is_meeting, self._ledger.todo.values())

    def _next_meeting(self) -> Task | None:
        return next((task for task in self._meetings() if task.awaits_encounter), None)

    def _give(self, now: float, task: Task, out: Output) -> None:
        order = replace(task.order, number=len(self._ledger.orders))
        if isinstance(order, Play) and not order.game:
            order = replace(order, game=len(self._ledger.games) + 1)
        underway = Underway(task._replace(order=order), now)
        self._record(OrderGiven(task.stage, task.place, order), out)
        for robot in underway.robots:
            self.underway[robot] = underway
            out.send(robot, order)

    def note_game(self, now: float, sender: str, response: Response, out: Output) -> None:
        game, ledger = response.request.game, self._ledger
        if response.word and game in ledger.games and game not in ledger.recorded:
            stage, order = ledger.games[game]
            if sender == order.speaker and order.kind != Game.GO_TO:
                self._record(GamePlayed(stage, now, order, response), out)

    def _finish(self, now: float, underway: Underway, out: Output) -> None:
        stage, place, order, _ = underway.task
        for robot, snapshot in sorted(underway.snapshots.items()):
            self._record(Surveyed(stage, robot, snapshot), out)
        if isinstance(order, Play) and order.kind == Game.GO_TO:
            word = next((trip.word for trip in underway.trips.values()), "")
            speaker, hearer = (
                underway.trips.get(robot, Trip(order.game, word, True, reason="no report"))
                for robot in (order.speaker, order.hearer)
            )
            imagined = bool(word) and word not in self._ledger.visited_words
            self._record(
                GoToPlayed(stage, underway.started, now, order, imagined, speaker, hearer), out
            )
        problems = {robot: text for robot, text in sorted(underway.problems.items()) if text}
        self._record(OrderFinished(order.number, problems), out)
        self._release(underway)
        if isinstance(order, Mingle) and (task := self._next_meeting()):
            self._record(MeetingMissed(task.stage, task.place), out)
        elif isinstance(order, Play) and underway.task.is_meeting:
            ledger = self._ledger
            if order.game not in ledger.recorded and (stage, place) not in ledger.todo:
                self._record(MeetingMissed(stage, place), out)  # that was its last try

    def _release(self, underway: Underway) -> None:
        self._has_news = True
        for robot in underway.robots:
            del self.underway[robot]

    def _record(self, record: Message, out: Output) -> None:
        self._has_news = True
        out.log(record)
        self._ledger.apply(record)

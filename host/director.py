"""The director core: gives the robots one order at a time, and journals what they report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from lingodroids.core import Envelope, Message, Output
from lingodroids.games.messages import Response, Trip
from lingodroids.host.agenda import ExperimentSettings, Stage, Task, agenda
from lingodroids.host.journal import DoorsOpened, GamePlayed, GoToPlayed, OrderFinished, Surveyed
from lingodroids.messages import Done, Game, Play, Snapshot, Survey, cast

VOCABULARY: tuple[type[Message], ...] = (Done, Snapshot, Response, Trip)


@dataclass
class _Underway:
    """The order that the robots are on, and what each has reported of it."""

    task: Task
    robots: Sequence[str]
    started: float
    problems: dict[str, str] = field(default_factory=dict)
    trips: dict[str, Trip] = field(default_factory=dict)
    snapshots: dict[str, Snapshot] = field(default_factory=dict)

    @property
    def is_reported(self) -> bool:
        reports = self.snapshots if isinstance(self.task.order, Survey) else self.problems
        return all(robot in reports for robot in self.robots)

    def receive(self, sender: str, message: Message) -> None:
        if sender not in self.robots:
            return
        order = self.task.order
        match message:
            case Done() if message.order == order.number:
                self.problems[sender] = message.problem
            case Snapshot() if message.order == order.number:
                self.snapshots[sender] = message
            case Trip() if isinstance(order, Play) and message.game == order.game:
                self.trips[sender] = message


class Director:
    """Given the journal of an earlier life, it carries on from the first unfinished order."""

    def __init__(
        self, settings: ExperimentSettings, robots: Sequence[str], journal: Iterable[Message] = ()
    ) -> None:
        self.tasks = agenda(settings, robots)
        self.finished_tasks = 0
        self._robots = robots
        self._games = {
            order.game: (stage, order) for stage, order in self.tasks if isinstance(order, Play)
        }
        self._recorded: set[int] = set()
        self._visited_words: set[str] = set()
        self._doors_open = False
        self._underway: _Underway | None = None
        for record in journal:
            self._apply(record)

    @property
    def task(self) -> Task | None:
        return self.tasks[self.finished_tasks] if self.finished_tasks < len(self.tasks) else None

    @property
    def wants_doors_open(self) -> bool:
        task = self.task
        return task is not None and task.stage is Stage.FURTHER_EXPLORATION and not self._doors_open

    def step(self, now: float, inbox: Sequence[Envelope], doors_open: bool = False) -> Output:
        """`doors_open` is the operator's word that they are."""
        out = Output()
        if doors_open and self.wants_doors_open:
            self._record(DoorsOpened(), out)
        self._begin(now, out)  # first, so that a rebuilt director keeps reports that are waiting
        for sender, message, _ in inbox:
            if isinstance(message, Response):
                self._note_game(now, sender, message, out)
            elif self._underway:
                self._underway.receive(sender, message)
        if inbox and self._underway and self._underway.is_reported:
            self._finish(now, self._underway, out)
            self._begin(now, out)
        return out

    def _begin(self, now: float, out: Output) -> None:
        if not self._underway and (task := self.task) and not self.wants_doors_open:
            self._underway = _Underway(task, cast(task.order, self._robots), now)
            for robot in self._underway.robots:
                out.send(robot, task.order)

    def _note_game(self, now: float, sender: str, response: Response, out: Output) -> None:
        game = response.request.game
        if response.word and game in self._games and game not in self._recorded:
            stage, order = self._games[game]
            if sender == order.speaker and order.kind is not Game.GO_TO:
                self._record(GamePlayed(stage, now, order, response), out)

    def _finish(self, now: float, underway: _Underway, out: Output) -> None:
        stage, order = underway.task
        for robot, snapshot in sorted(underway.snapshots.items()):
            self._record(Surveyed(stage, robot, snapshot), out)
        if isinstance(order, Play) and order.kind is Game.GO_TO:
            word = next((trip.word for trip in underway.trips.values()), "")
            speaker, hearer = (
                underway.trips.get(robot, Trip(order.game, word, True, reason="no report"))
                for robot in (order.speaker, order.hearer)
            )
            imagined = bool(word) and word not in self._visited_words
            self._record(
                GoToPlayed(stage, underway.started, now, order, imagined, speaker, hearer), out
            )
        problems = {robot: text for robot, text in sorted(underway.problems.items()) if text}
        self._record(OrderFinished(order.number, problems), out)
        self._underway = None

    def _record(self, record: Message, out: Output) -> None:
        out.log(record)
        self._apply(record)

    def _apply(self, record: Message) -> None:
        match record:
            case GamePlayed(order=order, response=response):
                self._recorded.add(order.game)
                if order.kind is Game.WHERE_ARE_WE:
                    self._visited_words.add(response.word)
            case GoToPlayed(order=order):
                self.finished_tasks = order.number + 1
            case OrderFinished(number):
                self.finished_tasks = number + 1
            case DoorsOpened():
                self._doors_open = True

"""The records of the host's journal. Every result of a run is computed from them."""

import enum

from lingodroids.core import Message
from lingodroids.games.messages import Response, Trip
from lingodroids.host.agenda import Stage
from lingodroids.messages import AnyOrder, Play, Snapshot


class Outcome(enum.StrEnum):
    BOTH_MET = "both_met"
    ONE_MET = "one_met"
    BOTH_FOUND_NOT_MET = "both_found_not_met"
    ONE_FOUND = "one_found"
    NEITHER_FOUND = "neither_found"
    DECLINED = "declined"

    @property
    def met(self) -> bool:
        return self in (Outcome.BOTH_MET, Outcome.ONE_MET)


class Began(Message, frozen=True):
    """Names a field run. The journal's last one counts, as any before it are inherited."""

    run: str
    unix_s: float  # when the run's clock read 0
    origin: tuple[str, int] | None = None  # the earlier run, and the survey that this goes on from


class GamePlayed(Message, frozen=True):
    stage: Stage
    time_s: float
    order: Play
    response: Response


class GoToPlayed(Message, frozen=True):
    stage: Stage
    start_s: float
    end_s: float
    order: Play
    imagined: bool
    speaker: Trip
    hearer: Trip

    @property
    def outcome(self) -> Outcome:
        if not (self.speaker.began and self.hearer.began):
            return Outcome.DECLINED
        found = self.speaker.found + self.hearer.found
        if found < 2:
            return (Outcome.NEITHER_FOUND, Outcome.ONE_FOUND)[found]
        heard = self.speaker.heard + self.hearer.heard
        return (Outcome.BOTH_FOUND_NOT_MET, Outcome.ONE_MET, Outcome.BOTH_MET)[heard]


class Surveyed(Message, frozen=True):
    stage: Stage
    robot: str
    snapshot: Snapshot


class DoorsOpened(Message, frozen=True):
    pass


class Trouble(Message, frozen=True):
    """The experiment waits while anyone is in trouble, and its time limits wait too."""

    who: str
    problem: str  # empty once it has cleared


class Note(Message, frozen=True):
    """The operator's own words."""

    time_s: float
    text: str


class OrderGiven(Message, frozen=True):
    stage: Stage
    place: int  # of its task within the stage, or -1 if it is not on the agenda
    order: AnyOrder


class Interrupted(Message, frozen=True):
    """An order cut short. It has no outcome, and its task is given again."""

    stage: Stage
    time_s: float
    order: AnyOrder
    reason: str


class MeetingMissed(Message, frozen=True):
    """A where-are-we game given up, because no two robots came to hear each other."""

    stage: Stage
    place: int


class StageSkipped(Message, frozen=True):
    stage: Stage


class OrderFinished(Message, frozen=True):
    order: int
    problems: dict[str, str]  # by robot


RECORDS = (
    Began,
    GamePlayed,
    GoToPlayed,
    Surveyed,
    DoorsOpened,
    Trouble,
    Note,
    OrderGiven,
    Interrupted,
    MeetingMissed,
    StageSkipped,
    OrderFinished,
)

"""What the host and the robots say to each other."""

import enum
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from lingodroids.core import Message
from lingodroids.geometry import Point

HOST = "host"
SEARCHING = "finding itself on its map"  # the one fault that a robot cures by driving


class Game(enum.StrEnum):
    """The paper's five. Plugins add others, so a game's kind is any string."""

    WHERE_ARE_WE = "where-are-we"
    GO_TO = "go-to"
    HOW_FAR = "how-far"
    WHAT_DIRECTION = "what-direction"
    WHERE_IS_THERE = "where-is-there"


class WordKind(enum.StrEnum):
    TOPONYM = "toponym"
    DISTANCE = "distance"
    DIRECTION = "direction"


class Order(Message, frozen=True):
    """Orders are numbered upwards. A robot drops what it is doing for a newer one."""

    number: int
    limit_s: float


class Explore(Order, frozen=True):
    """Visit everywhere that can be reached."""

    again: bool = False  # it has explored before, and the doors have opened since


class Mingle(Order, frozen=True):
    """Wander and beep, and report each robot that is heard."""


class Errand(Order, frozen=True):
    """Drive to a toponym, for the operator."""

    word: str


class Part(Order, frozen=True):
    """Drive apart, until beeps show that the two are out of hearing."""

    robots: tuple[str, str]


class Play(Order, frozen=True):
    game: int
    kind: str
    speaker: str
    hearer: str
    temperature: float


class Survey(Order, frozen=True):
    """Stand still, and send a snapshot."""


class GoHome(Order, frozen=True):
    """Drive to the home that the operator marked, if there is one."""


class Teleoperate(Order, frozen=True):
    """Drive as the heartbeats steer."""


class Mark(Message, frozen=True):
    """The operator's word about the spot where a teleoperated robot stands."""

    what: Literal["line", "home", "undo"]  # a keep-out line takes a mark at each end


class Marked(Message, frozen=True):
    text: str  # the marks as they now stand


class Heartbeat(Message, frozen=True):
    """From the host. A robot moves only while these keep coming."""

    run: str  # names the run, in every life of the host
    time: float  # on the run's clock
    halt: bool | None = None  # the emergency stop: pressed, released, or as it was
    waiting: bool = False  # for a robot that is in trouble
    ended: bool = False
    steer: tuple[float, float] = (0.0, 0.0)  # speed and turn rate
    may_search: bool = False  # the wait is only for robots that are finding themselves
    origin: tuple[str, int] | None = None  # the earlier run and survey that this goes on from


class Status(Message, frozen=True):
    """A robot's heartbeat."""

    run: str  # empty until it joins one
    order: int = -1
    fault: str = ""  # its own, which the experiment must wait for
    halted: bool = False
    volts: float | None = None
    joined_s: float = 0.0  # on the run's clock: another value means that it has restarted


class Done(Message, frozen=True):
    order: int
    problem: str = ""


class Encounter(Message, frozen=True):
    """A mingling robot has heard another."""

    order: int
    partner: str
    exchange: int


class WordUse(NamedTuple):
    word: str
    element: tuple[float, ...]  # a point on the map, a distance or an angle


class Snapshot(Message, frozen=True):
    """A robot's map and lexicons, in its own frame. Only the host ever sees one."""

    order: int
    experiences: list[Point]
    born: list[float]
    links: list[tuple[int, int]]  # positions in `experiences`
    uses: dict[WordKind, list[WordUse]]
    meetings: dict[int, Point]  # where it stood in each where-are-we game
    readings: dict[str, Point] = {}  # noqa: RUF012  # where it would drive for each toponym


def cast(order: Order, everyone: Sequence[str]) -> Sequence[str]:
    """The robots that have a part in an order."""
    if isinstance(order, Play):
        return order.speaker, order.hearer
    return order.robots if isinstance(order, Part) else everyone


AnyOrder = Explore | Mingle | Errand | Part | Play | Survey | GoHome | Teleoperate
ORDERS: tuple[type[Order], ...] = get_args(AnyOrder)

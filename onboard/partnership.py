"""Robots in step: what their scripts say to each other, and the beeps that they exchange."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from lingodroids.core import Message, Output
from lingodroids.games.messages import Request
from lingodroids.games.rules import Words
from lingodroids.onboard.hearing import Hearing, Verdict
from lingodroids.onboard.navigator import Script

EXCHANGES_PER_ORDER = 1_000_000
EXCHANGES_PER_ROBOT = 100_000  # of an order's; the first so many are a partnership's
YES = ("yes",)


class Cue(Message, frozen=True):
    """What one robot says at a point in an order where both must speak."""

    order: int
    turn: int
    words: Words


class GiveWay(Message, frozen=True):
    """To a standing robot close by, from one that cannot get on."""


@dataclass
class Mailbox:
    """What has arrived for the scripts, perhaps before they wait for it, and this step's output."""

    out: Output = field(default_factory=Output)
    now: float = 0.0
    cues: dict[tuple[int, int], Words] = field(default_factory=dict)
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    requests: dict[int, Request] = field(default_factory=dict)
    is_in_the_way: bool = False

    def begin(self, order: int) -> None:
        """Drop what abandoned scripts left behind. A partner's cue may come before the order."""
        self.cues = {key: words for key, words in self.cues.items() if key[0] >= order}
        self.verdicts.clear()


def wait_for[Result](arrival: Callable[[], Result | None]) -> Script[Result]:
    while (value := arrival()) is None:
        yield
    return value


def alongside[Result](background: Script[None], script: Script[Result]) -> Script[Result]:
    """Run a script to its end, stepping an endless one whenever it waits."""
    while True:
        try:
            next(script)
        except StopIteration as end:
            result: Result = end.value
            return result
        next(background)
        yield


class Voice:
    """One robot's dealings with the others, for the length of one order."""

    def __init__(
        self, order: int, name: str, roster: Sequence[str], mailbox: Mailbox, hearing: Hearing
    ) -> None:
        self.order = order
        self.name = name
        self.others = [robot for robot in roster if robot != name]
        self.is_in_a_crowd = len(self.others) > 1
        self.mailbox = mailbox
        self.hearing = hearing
        first = order * EXCHANGES_PER_ORDER + (roster.index(name) + 1) * EXCHANGES_PER_ROBOT
        self._exchanges = itertools.cycle(range(first, first + EXCHANGES_PER_ROBOT))
        hearing.answers = ()

    def call(self, robot: str, exchange: int | None = None) -> Script[Verdict]:
        exchange = next(self._exchanges) if exchange is None else exchange
        while self.hearing.busy:
            yield
        self.hearing.call(self.mailbox.now, robot, exchange, self.mailbox.out)
        return (yield from self.verdict(exchange))

    def verdict(self, exchange: int) -> Script[Verdict]:
        return wait_for(lambda: self.mailbox.verdicts.pop(exchange, None))


class Partnership:
    """Two robots carry out one order by running the same script."""

    def __init__(self, voice: Voice, robots: tuple[str, str]) -> None:
        self.leads = voice.name == robots[0]
        self.partner = robots[self.leads]
        self._voice = voice
        self._turns = itertools.count()
        self.attend()

    @property
    def is_beeping(self) -> bool:
        return self._voice.hearing.busy

    def attend(self) -> None:
        """Answer the partner's beeps alone."""
        self._voice.hearing.answers = (self.partner,)

    def swap(self, words: Words) -> Script[Words]:
        """Wait for the partner to reach this point too, and return what it said."""
        mailbox, key = self._voice.mailbox, (self._voice.order, next(self._turns))
        mailbox.out.send(self.partner, Cue(*key, words))
        return (yield from wait_for(lambda: mailbox.cues.pop(key, None)))

    def both(self, yes: bool = True) -> Script[bool]:
        """True if both say yes."""
        return (yield from self.swap(YES if yes else ())) == YES and yes

    def listen(self) -> Script[Verdict]:
        """Exchange beeps, and return this robot's own verdict."""
        voice = self._voice
        exchange = voice.order * EXCHANGES_PER_ORDER + next(self._turns)
        return voice.call(self.partner, exchange) if self.leads else voice.verdict(exchange)

"""Two robots carrying out one order, in step: both run the same script."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

from lingodroids.core import Message, Output
from lingodroids.games.messages import Request
from lingodroids.onboard.hearing import Hearing, Verdict
from lingodroids.onboard.navigator import Result, Script

EXCHANGES_PER_ORDER = 1_000_000


class Cue(Message, frozen=True):
    """One robot's yes or no, at a point in an order where both must agree."""

    order: int
    turn: int
    yes: bool


@dataclass
class Mailbox:
    """What has arrived for the scripts, perhaps before they wait for it, and this step's output."""

    out: Output = field(default_factory=Output)
    now: float = 0.0
    cues: dict[tuple[int, int], bool] = field(default_factory=dict)
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    requests: dict[int, Request] = field(default_factory=dict)

    def begin(self, order: int) -> None:
        """Drop what abandoned scripts left behind. A partner's cue may come before the order."""
        self.cues = {key: yes for key, yes in self.cues.items() if key[0] >= order}
        self.verdicts = {
            exchange: verdict
            for exchange, verdict in self.verdicts.items()
            if exchange // EXCHANGES_PER_ORDER >= order
        }


def wait_for(arrival: Callable[[], Result | None]) -> Script[Result]:
    while (value := arrival()) is None:
        yield
    return value


class Partnership:
    def __init__(
        self, order: int, partner: str, leads: bool, mailbox: Mailbox, hearing: Hearing
    ) -> None:
        self.partner = partner
        self._order = order
        self._leads = leads
        self._mailbox = mailbox
        self._hearing = hearing
        self._turns = itertools.count()

    def both(self, yes: bool = True) -> Script[bool]:
        """Wait for the partner to reach this point too. True if both say yes."""
        turn = next(self._turns)
        self._mailbox.out.send(self.partner, Cue(self._order, turn, yes))
        theirs = yield from wait_for(lambda: self._mailbox.cues.pop((self._order, turn), None))
        return yes and theirs

    def listen(self) -> Script[Verdict]:
        """Exchange beeps, and return this robot's own verdict."""
        exchange = self._order * EXCHANGES_PER_ORDER + next(self._turns)
        if self._leads:
            while self._hearing.busy:
                yield
            self._hearing.call(self._mailbox.now, self.partner, exchange, self._mailbox.out)
        return (yield from wait_for(lambda: self._mailbox.verdicts.pop(exchange, None)))

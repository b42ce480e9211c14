"""How a robot carries out each order. A script returns its problem, or nothing if all went well."""

import numpy as np

from lingodroids.games.messages import Entry, Trip
from lingodroids.games.player import Player
from lingodroids.geometry import Place
from lingodroids.messages import HOST, Explore, Game, GoHome, Order, Part, Play
from lingodroids.onboard.explorer import Explorer, wander
from lingodroids.onboard.hearing import Hearing, Verdict
from lingodroids.onboard.navigator import Navigator, Result, Script
from lingodroids.onboard.partnership import Mailbox, Partnership, wait_for

PARTING_M = 2.0  # each robot drives this far from where it was
APART = 2.0  # times the hearing range
WORTH_STOPPING = 1.15  # times the hearing range: a range taken on the move is rough
LISTENING_S = 10.0  # of a go-to game's time, kept for the beeps at its end
LISTENS = 2
LINGER_S = 15.0
CHOOSY_S = 30.0  # of looking for the partner on ground that has no name yet


class Conduct:
    def __init__(
        self,
        name: str,
        navigator: Navigator,
        hearing: Hearing,
        range_m: float,
        player: Player,
        mailbox: Mailbox,
        rng: np.random.Generator,
    ) -> None:
        self._name = name
        self._navigator = navigator
        self._hearing = hearing
        self._range_m = range_m
        self._player = player
        self._mailbox = mailbox
        self._rng = rng

    def carry_out(self, order: Order) -> Script[str]:
        match order:
            case Explore():
                yield from Explorer(self._navigator).sweep()
            case GoHome() if home := self._navigator.marks.home:
                yield from self._navigator.travel(home, lambda _: False)
            case Part():
                yield from self._part(self._partnership(order, order.robots))
            case Play():
                pair = self._partnership(order, (order.speaker, order.hearer))
                deadline = self._navigator.now + order.limit_s - LISTENING_S
                if order.kind is Game.WHERE_ARE_WE:
                    self._player.attention[order.game] = yield from self._meet(pair)
                entry = yield from self._converse(order, pair)
                if entry is None:
                    return "too few words to ask with"
                if order.kind is Game.GO_TO:
                    trip = yield from self._go_to(entry, pair, deadline)
                    self._mailbox.out.send(HOST, trip)
        return ""

    def _partnership(self, order: Order, robots: tuple[str, str]) -> Partnership:
        leads = self._name == robots[0]
        return Partnership(order.number, robots[leads], leads, self._mailbox, self._hearing)

    def _part(self, pair: Partnership) -> Script[None]:
        legs = wander(self._navigator, self._rng)
        yield from _alongside(legs, self._until_apart(pair, self._navigator.slam.here))

    def _until_apart(self, pair: Partnership, start: Place) -> Script[None]:
        while self._navigator.distance_to(start) < PARTING_M:
            yield
        yield from pair.both()
        silences = 0
        while silences < 2:  # one could be a missed beep
            verdict = yield from pair.listen()
            apart = yield from pair.both(not self._within(verdict, APART))
            silences = silences + 1 if apart else 0

    def _meet(self, pair: Partnership) -> Script[Place]:
        """Wander until both robots, standing still, hear each other."""
        choosy_until = self._navigator.now + CHOOSY_S
        while True:
            yield from _alongside(self._seek(choosy_until), self._until_near(pair))
            verdict = yield from self._listen_standing(pair)
            if (yield from pair.both(verdict.heard)):
                return self._navigator.slam.here

    def _seek(self, choosy_until: float) -> Script[None]:
        """Robots that merely pass each other would meet in the busiest corridor every time."""
        named = list(self._player.meetings().values())
        for _ in wander(self._navigator, self._rng, shunned=named, linger_s=LINGER_S):
            if self._navigator.now >= choosy_until:
                break
            yield
        yield from wander(self._navigator, self._rng)

    def _until_near(self, pair: Partnership) -> Script[None]:
        yield from pair.both()
        while not (yield from pair.both(self._within((yield from pair.listen()), WORTH_STOPPING))):
            pass

    def _listen_standing(self, pair: Partnership) -> Script[Verdict]:
        while not self._navigator.is_still:
            yield
        yield from pair.both()
        return (yield from pair.listen())

    def _within(self, verdict: Verdict, ranges: float) -> bool:
        return verdict.distance_m is not None and verdict.distance_m <= ranges * self._range_m

    def _converse(self, order: Play, pair: Partnership) -> Script[Entry | None]:
        """The hearer's request and the speaker's response."""
        mailbox, player = self._mailbox, self._player
        if self._name == order.hearer:
            request = player.ask(order.game, order.kind)
            if not (yield from pair.both(request is not None)) or request is None:
                return None
            mailbox.out.send(order.speaker, request)
            return (yield from wait_for(lambda: player.journal.get(order.game)))
        if not (yield from pair.both()):
            return None
        request = yield from wait_for(lambda: mailbox.requests.pop(order.game, None))
        entry = player.answer(request, order.temperature)
        mailbox.out.log(entry)
        mailbox.out.send(order.hearer, entry.response)
        mailbox.out.send(HOST, entry.response)
        return entry

    def _go_to(self, entry: Entry, pair: Partnership, deadline: float) -> Script[Trip]:
        """Drive to the reading of the word that the journal fixed, and listen there."""
        navigator, goal = self._navigator, entry.meaning
        game, word = entry.response.request.game, entry.response.word
        if not (yield from pair.both(goal is not None)) or not isinstance(goal, Place):
            return Trip(game, word, began=False, reason="no route" if goal is None else "")
        found = yield from navigator.travel(goal, lambda _: navigator.now >= deadline)
        if not (yield from pair.both(found)):
            reason = "" if found else "out of time"
            return Trip(game, word, True, found, navigator.distance_to(goal), reason=reason)
        for _ in range(LISTENS):
            verdict = yield from self._listen_standing(pair)
            if (yield from pair.both(verdict.distance_m is not None)):
                break
        reason = "" if verdict.heard else "no beep" if verdict.distance_m is None else "too far"
        miss = navigator.distance_to(goal)
        return Trip(game, word, True, True, miss, verdict.heard, verdict.distance_m, reason)


def _alongside(background: Script[None], script: Script[Result]) -> Script[Result]:
    """Run a script to its end, stepping another whenever it waits."""
    while True:
        try:
            next(script)
        except StopIteration as end:
            result: Result = end.value
            return result
        next(background)
        yield

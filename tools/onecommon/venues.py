"""Where two agents play: in this process, in a pool of them, or apart over UDP."""

import math
import multiprocessing
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache, partial
from typing import NamedTuple

from lingodroids.dialogue.onecommon.cores import AgentSeat, Cast, Referee
from lingodroids.dialogue.onecommon.messages import PLAYERS, VOCABULARY
from lingodroids.dialogue.onecommon.rules import Rules
from lingodroids.dialogue.onecommon.task import Scenario
from lingodroids.errors import UserError
from lingodroids.host.onecommon.results import Played, Stopwatch
from lingodroids.host.talk import Room, converse
from lingodroids.link.udp import UdpLink
from lingodroids.tools.companions import SPAWN, HasCompany, companions, heedless

Keep = Callable[[Played], None]


class Match(NamedTuple):
    load: Callable[[], Cast]
    rules: Rules
    seed: int

    def play(self, number: int, scenario: Scenario) -> Played:
        referee, played = Referee(self.rules, self.seed), list[Played]()
        referee.queue.append((number, scenario))
        seats = [AgentSeat(name, _loaded(self.load)) for name in PLAYERS]
        room = Room([referee, *seats], VOCABULARY, {referee.name: Stopwatch(played.append)})
        room.run(until=lambda: bool(played))
        return played[0]


@cache
def _loaded(load: Callable[[], Cast]) -> Cast:
    return load()


def in_memory(
    match: Match, scenarios: Sequence[Scenario], keep: Keep, stop: threading.Event, workers: int
) -> None:
    games = list(enumerate(scenarios, 1))
    if min(workers, len(games)) == 1:
        for game in games:
            if not stop.is_set():
                keep(match.play(*game))
        return
    pool = ProcessPoolExecutor(workers, SPAWN, initializer=_end_with_parent)
    try:
        with heedless():  # the pool starts a process for each of the first games
            futures = [pool.submit(match.play, *game) for game in games[:workers]]
        futures += [pool.submit(match.play, *game) for game in games[workers:]]
        for future in futures:
            if stop.is_set():
                pool.shutdown(cancel_futures=True)
            if not future.cancelled():
                keep(future.result())
    except BrokenExecutor as error:
        raise UserError(
            "A worker was killed, perhaps for lack of memory. The folder holds the games so far. "
            "Give fewer --workers."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """A pool's worker would otherwise outlive a parent that is killed."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def over_udp(
    match: Match, scenarios: Sequence[Scenario], keep: Keep, stop: threading.Event
) -> None:
    """This process is the referee. It watches the players' processes, and not their silence."""
    referee = Referee(match.rules, match.seed)
    referee.queue.extend(enumerate(scenarios, 1))
    seats = {name: partial(_take_seat, match, name) for name in PLAYERS}
    with companions(referee.name, seats, VOCABULARY) as (link, has_company):

        def carry_on() -> bool:
            return referee.is_busy and has_company() and not stop.is_set()

        converse(referee, link, Stopwatch(keep), carry_on, patience_s=math.inf)


def _take_seat(match: Match, name: str, link: UdpLink, has_company: HasCompany) -> None:
    seat = AgentSeat(name, match.load())
    converse(seat, link, lambda now, records: None, has_company, patience_s=math.inf)

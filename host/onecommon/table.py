"""A person at the page plays an agent."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from lingodroids import disk
from lingodroids.core import Message
from lingodroids.dialogue.onecommon.cores import AGENT, HUMAN, AgentSeat, Cast, PersonSeat, Referee
from lingodroids.dialogue.onecommon.messages import PLAYERS, VOCABULARY, Move, Ready
from lingodroids.dialogue.onecommon.rules import Rules
from lingodroids.dialogue.onecommon.task import Scenario
from lingodroids.dialogue.onecommon.transcripts import Transcript, encode_transcripts
from lingodroids.errors import UserError
from lingodroids.host.console.server import Server
from lingodroids.host.onecommon.results import TRANSCRIPTS
from lingodroids.host.onecommon.sheet import PERSON, Wish, for_the_person
from lingodroids.host.talk import Room


class Table:
    def __init__(
        self,
        server: Server[Wish],
        scenarios: Iterator[Scenario],
        cast: Cast,
        rules: Rules,
        seed: int,
        folder: Path,
        clock: Callable[[], float],
    ) -> None:
        self.transcripts: dict[str, Transcript] = {}  # by chat
        self._server, self._scenarios, self._folder, self._clock = server, scenarios, folder, clock
        self._referee = Referee(rules, seed, (HUMAN, AGENT))
        self._person = PersonSeat(PLAYERS[PERSON])
        talkers = self._referee, self._person, AgentSeat(PLAYERS[1 - PERSON], cast)
        self._room = Room(talkers, VOCABULARY, {self._referee.name: self._store})
        server.show("rules", rules)

    def attend(self) -> None:
        """Call it often."""
        self._server.serve(self.obey)
        self._room.settle(self._clock)

    def obey(self, wish: Wish) -> str:
        number = len(self.transcripts)
        if wish.game != number:
            raise UserError("That was meant for an earlier game.")
        if self._referee.is_playing == (wish.verb == "deal"):
            raise UserError("A game is on." if self._referee.is_playing else "The game is over.")
        self._person.refusal = ""
        match wish.verb:
            case "deal":
                self._referee.queue.append((number + 1, next(self._scenarios)))
            case "abandon":
                self._referee.abandon()
            case "ready":
                self._person.act(Ready(number))
            case "say":
                self._person.act(Move(number, text=wish.text))
            case "select":
                self._person.act(Move(number, selection=wish.dot))
        self._room.settle(self._clock)
        if self._person.refusal:
            raise UserError(self._person.refusal)
        return ""

    def close(self) -> None:
        self._store(self._clock(), self._referee.leave().records)

    def _store(self, now: float, records: Sequence[Message]) -> None:
        if news := {each.uuid: each for each in records if isinstance(each, Transcript)}:
            self.transcripts |= news
            disk.save(self._folder / TRANSCRIPTS, encode_transcripts([*self.transcripts.values()]))
        if game := self._referee.game:
            self._server.show(f"game/{game.number}", for_the_person(now, game))

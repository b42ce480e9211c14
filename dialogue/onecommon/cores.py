"""The referee and the players as cores, which share nothing but messages."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from lingodroids.core import Envelope, Message, Output
from lingodroids.dialogue.onecommon.messages import (
    PLAYERS,
    Deal,
    Farewell,
    Join,
    Move,
    Prompt,
    Ready,
    Refusal,
)
from lingodroids.dialogue.onecommon.rules import Game, Rules
from lingodroids.dialogue.onecommon.task import Scenario, normalised
from lingodroids.dialogue.onecommon.transcripts import Transcript
from lingodroids.messages import HOST
from lingodroids.seeds import stream

HUMAN, AGENT = "human", "lingodroids"


class Player(Protocol):
    """An agent's mind, for one game."""

    @property
    def choice(self) -> int: ...

    @property
    def settled(self) -> bool: ...

    def hear(self, text: str) -> None: ...

    def speak(self) -> str: ...


Cast = Callable[[NDArray[np.float32], np.random.Generator], Player]


class Referee:
    """Plays the scenarios in its `queue` one after another, each with its number."""

    name, peers = HOST, PLAYERS

    def __init__(self, rules: Rules, seed: int, agents: tuple[str, str] = (AGENT, AGENT)) -> None:
        self.queue: deque[tuple[int, Scenario]] = deque()
        self.game: Game | None = None
        self.has_ended = False
        self._rules, self._seed, self._agents = rules, seed, agents
        self._absent = set(PLAYERS)
        self._abandons = False

    @property
    def is_playing(self) -> bool:
        return self.game is not None and self.game.phase != "over"

    @property
    def is_busy(self) -> bool:
        return self.is_playing or bool(self.queue)

    def abandon(self) -> None:
        self._abandons = True

    def step(self, now: float, inbox: Sequence[Envelope]) -> Output:
        out, game = Output(), self.game
        if game:
            game.advance(now, out)  # first, so that a late move is judged as late
        for peer, message, _ in inbox:
            match message:
                case Join():
                    self._absent.discard(peer)
                case Ready(number) if game and number == game.number:
                    game.ready(now, PLAYERS.index(peer))
                case Move(number) if game and number == game.number:
                    game.move(now, PLAYERS.index(peer), message, out)
        if game:
            game.advance(now, out)
            if self._abandons:
                game.end("abandoned", out)
        self._abandons = False
        if self.queue and not (self._absent or self.is_playing):
            self._deal(now, *self.queue.popleft(), out)
        return out

    def leave(self) -> Output:
        out, self.has_ended = Output(), True
        if self.game:
            self.game.end("abandoned", out)
        for player in PLAYERS:
            out.send(player, Farewell())
        return out

    def _deal(self, now: float, number: int, scenario: Scenario, out: Output) -> None:
        rng = stream(self._seed, "onecommon", scenario.uuid)
        chat = stream(self._seed, "chat", scenario.uuid, str(number)).bytes(16).hex()
        transcript = Transcript(f"C_{chat}", scenario, self._agents)
        self.game = Game(now, number, transcript, int(rng.integers(2)), self._rules)
        out.log(transcript)
        for player, view in zip(PLAYERS, self.game.views, strict=True):
            nameless = (msgspec.structs.replace(dot, id=str(at)) for at, dot in enumerate(view))
            out.send(player, Deal(number, tuple(nameless), int(rng.integers(2**63))))
        self.game.advance(now, out)


class Seat:
    """What every player's core does: join, post its moves, and go when the referee does."""

    peers = (HOST,)

    def __init__(self, name: str) -> None:
        self.name = name
        self.has_ended = False
        self._outbox: list[Message] = [Join()]

    def step(self, now: float, inbox: Sequence[Envelope]) -> Output:
        for _, message, _ in inbox:
            self.has_ended |= isinstance(message, Farewell)
            self._take(message)
        mail, self._outbox = [Envelope(HOST, each) for each in self._outbox], []
        return Output(mail)

    def leave(self) -> Output:
        self.has_ended = True
        return Output()

    def _take(self, message: Message) -> None:
        raise NotImplementedError


class AgentSeat(Seat):
    """It moves only when prompted, so a game is the same however fast the messages travel."""

    def __init__(self, name: str, cast: Cast) -> None:
        super().__init__(name)
        self._cast = cast
        self._player: Player | None = None
        self._has_selected = False

    def _take(self, message: Message) -> None:
        match message:
            case Deal(game, view, seed):
                self._player = self._cast(normalised(view), np.random.default_rng(seed))
                self._has_selected = False
                self._outbox.append(Ready(game))
            case Prompt() if self._player:
                self._outbox.append(self._answer(self._player, message))

    def _answer(self, player: Player, prompt: Prompt) -> Move:
        if prompt.heard is not None:
            player.hear(prompt.heard)
        is_done = prompt.is_last or (player.settled and prompt.partner_has_selected)
        text = None if is_done else player.speak()
        # A selection cannot be taken back, so from then on it follows the player's choice.
        self._has_selected |= is_done or player.settled
        return Move(prompt.game, text, int(player.choice) if self._has_selected else None)


class PersonSeat(Seat):
    """Passes on what a person does. One who has selected is not asked again at the last call."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.refusal = ""  # the latest, until someone has read and cleared it

    def act(self, message: Ready | Move) -> None:
        self._outbox.append(message)

    def _take(self, message: Message) -> None:
        match message:
            case Refusal(reason=reason):
                self.refusal = reason
            case Prompt(game, is_last=True):
                self._outbox.append(Move(game))  # which stands by any selection

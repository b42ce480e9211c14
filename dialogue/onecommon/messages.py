"""What the referee and the players say on the wire. The players never address each other."""

from typing import Annotated

import msgspec

from lingodroids.core import Message
from lingodroids.dialogue.onecommon.task import DOTS, View

PLAYERS = ("first player", "second player")  # agents 0 and 1, whoever speaks first

Position = Annotated[int, msgspec.Meta(ge=0, lt=DOTS)]


class Join(Message, frozen=True):
    """From a player, once it is able to play."""


class Deal(Message, frozen=True):
    """To a player. This is all that it ever learns of the scenario."""

    game: int
    view: View  # from top to bottom, and each dot's id is its position
    seed: int  # its own, so that the players have no dice in common


class Ready(Message, frozen=True):
    """From a player that needs no more time to read."""

    game: int


class Prompt(Message, frozen=True):
    """To a player: it is its turn."""

    game: int
    heard: str | None  # what its partner has just said
    partner_has_selected: bool
    is_last: bool  # the talk is over, and only a selection is wanted


class Move(Message, frozen=True):
    """From a player: words in its turn, a selection at any time, or both."""

    game: int
    text: str | None = None
    selection: Position | None = None


class Refusal(Message, frozen=True):
    """To a player whose move broke a rule. Nothing of that move counts."""

    game: int
    reason: str


class Verdict(Message, frozen=True):
    game: int
    won: bool


class Farewell(Message, frozen=True):
    """From the referee: no more games follow."""


VOCABULARY = (Join, Deal, Ready, Prompt, Move, Refusal, Verdict, Farewell)

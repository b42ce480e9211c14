"""The utterances of the games, and the records that they leave."""

from lingodroids.core import Message
from lingodroids.geometry import Place


class Request(Message, frozen=True):
    """From the hearer to the speaker."""

    game: int
    kind: str
    words: tuple[str, ...]
    players: tuple[str, ...] = ()  # for those that overhear


class Response(Message, frozen=True):
    """From the speaker to the hearer and the host. An empty word means it has no answer."""

    request: Request
    word: str
    invented: bool = False


class Entry(Message, frozen=True):
    """A game in a robot's journal, with what the word meant to it. Lexicons are made of these."""

    response: Response
    meaning: Place | float | None


class Trip(Message, frozen=True):
    """One robot's own record of a go-to game, sent to the host."""

    game: int
    word: str
    began: bool
    found: bool = False
    miss_m: float | None = None  # from its own reading of the word, by its own map
    heard: bool = False
    range_m: float | None = None
    reason: str = ""
    talk: tuple[str, ...] = ()  # what both said before they set off, turn by turn


MESSAGES = (Request, Response, Trip)

"""How the host learns what the robots hold, after it or one of them has restarted."""

from lingodroids.core import Message
from lingodroids.games.messages import Response


class Recall(Message, frozen=True):
    """From the host: drop what you are doing, and say which games you have journalled."""

    time: float  # names this call


class Recalled(Message, frozen=True):
    time: float  # the call's
    games: list[tuple[float, Response]]  # each with the time at which it was journalled
    overhears: bool  # whether it learns from the games that others play

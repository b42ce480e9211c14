"""What the child and the caregiver say on the wire, and what the child logs."""

from collections.abc import Sequence

from lingodroids.core import Message

CHILD, CAREGIVER = "child", "caregiver"


class Greeting(Message, frozen=True):
    """From both, at the start. Only agents that were trained together understand each other."""

    pair: str  # a digest of the weights


class Call(Message, frozen=True):
    """The child's turn. This is all that the caregiver ever learns of it."""

    episode: int
    round: int
    word: int | None  # None in a silent round


class Care(Message, frozen=True):
    """The caregiver's turn."""

    episode: int
    round: int
    word: int
    action: int  # the need that it meets, counted from 1, or 0 for none


class Farewell(Message, frozen=True):
    pass


class RoundPlayed(Message, frozen=True):
    """The child's record, which is never sent."""

    call: Call
    care: Care
    levels: list[float]  # of its needs, when it spoke


class EpisodePlayed(Message, frozen=True):
    """The child's record, which is never sent."""

    episode: int
    levels: list[list[float]]  # before each round, and after the last
    child_words: list[int | None]
    caregiver_words: list[int]
    actions: list[int]
    total_return: float

    @property
    def turns(self) -> dict[str, Sequence[int | None]]:
        return {
            "child says": self.child_words,
            "caregiver says": self.caregiver_words,
            "and meets need": self.actions,
        }


VOCABULARY = (Greeting, Call, Care, Farewell)

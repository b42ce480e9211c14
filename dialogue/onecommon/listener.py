"""What a player makes of its partner's turn. Every judgement here is the reader's."""

from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from lingodroids.dialogue.onecommon.answers import CLAUSE_ENDS
from lingodroids.dialogue.onecommon.corpus import Line, Turn
from lingodroids.dialogue.onecommon.phrases import Wording
from lingodroids.dialogue.onecommon.reader import Reader
from lingodroids.dialogue.onecommon.readings import NO, YES, Phrase, Reading
from lingodroids.dialogue.onecommon.topic import Answer
from lingodroids.dialogue.onecommon.words import tokenise

NOTHING = 0.98  # a phrase this sure to mean no dot is being denied, as in "i don't see that"
FOUND = 0.5  # the least chance of each phrase, for a maybe
CLARITY = 0.15  # what the reader's own certainty counts for in a fit
CROWD, CERTAIN = 3, 0.75  # so many dots, found with this chance, are no accident


class Heard(NamedTuple):
    reading: Reading  # of the whole topic
    claims: list[Phrase]  # the turn's own phrases
    named: list[int]  # the dots that they mean, with those that are singled out first
    fits: bool  # too well to be lookalikes

    @property
    def found(self) -> float:
        """The chance of the most doubtful phrase. A group may be vague about its members."""
        chances = (
            p.groups[1:].sum() if len(p.meant) > 1 else p.groups[1:].max() for p in self.claims
        )
        return float(min(chances))

    @property
    def is_found(self) -> bool:
        return self.found > FOUND

    @property
    def usual_answer(self) -> Answer | None:
        """What people with this view would reply, if that is clear. They seldom say a bare no."""
        yes, no = self.reading.answer[[YES, NO]]
        return "yes" if yes > 0.62 else "no" if no > 0.17 else None

    @property
    def is_closing(self) -> bool:
        return self.reading.closing > 0.5


class Listener:
    def __init__(self, reader: Reader, view: NDArray[np.float32], wording: Wording) -> None:
        self._reader, self._view, self._wording = reader, view, wording

    def listen(self, turns: Sequence[Turn]) -> Heard:
        reading = self._read(turns)
        phrases = (phrase for phrase in reading.phrases if phrase.turn == len(turns) - 1)
        claims = list(dropwhile(lambda phrase: phrase.groups[0] > NOTHING, phrases))
        if len(claims) > 1 and (pair := self._fitting_pair(turns[-1], claims[0].first)):
            return Heard(reading, claims, pair, True)
        groups = sorted((phrase.meant for phrase in claims), key=len)
        named = list(dict.fromkeys(dot for group in groups for dot in group))
        heard = Heard(reading, claims, named, False)
        return heard._replace(fits=len(named) >= CROWD and heard.found > CERTAIN)

    def _fitting_pair(self, turn: Turn, start: int) -> list[int]:
        """The reader expects loose talk, and so finds lookalikes. For a lookalike, though, the
        player's own words convince it more than the partner's do."""
        ends = (at + 1 for at in range(start) if turn.tokens[at] in CLAUSE_ENDS)
        theirs = self._read([Turn(False, turn.tokens[max(ends, default=0) :])]).phrases[:2]
        if len(theirs) < 2:
            return []
        chances = np.outer(theirs[0].dots, theirs[1].dots)
        np.fill_diagonal(chances, 0)
        pair = [int(dot) for dot in np.unravel_index(chances.argmax(), chances.shape)]
        ours = self._read([said(self._wording.description(*pair))]).phrases[:2]
        if len(ours) < 2:
            return []
        their_odds, our_odds = _odds(theirs, pair), _odds(ours, pair)
        fit = np.minimum(their_odds - our_odds, 0).sum() + CLARITY * their_odds.sum()
        return pair if fit > 0 else []

    def _read(self, turns: Sequence[Turn]) -> Reading:
        return self._reader.read([Line(self._view, tuple(turns))])[0]


def said(text: str) -> Turn:
    """By the partner."""
    return Turn(False, tuple(tokenise(text)))


def _odds(phrases: Sequence[Phrase], dots: Sequence[int]) -> NDArray[np.float64]:
    chances = [phrase.groups[1 << dot] for phrase, dot in zip(phrases, dots, strict=True)]
    return np.asarray(logit(np.clip(chances, 1e-4, 1 - 1e-4)))

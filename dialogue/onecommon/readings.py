"""What the reader makes of a dialogue, and how often that is what the players meant."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon.corpus import Line
from lingodroids.dialogue.onecommon.task import DOTS

Chances = NDArray[np.float32]

NEITHER, YES, NO = range(3)
# Every set of dots that a phrase might mean. Row n has the dots whose bits are set in n.
GROUPS = (np.arange(2**DOTS)[:, None] >> np.arange(DOTS) & 1).astype(np.float32)


class Phrase(NamedTuple):
    """From the first to the last of a turn's tokens."""

    turn: int
    first: int
    last: int
    groups: Chances  # that it means each of GROUPS, of which the first is no dot in view

    @property
    def dots(self) -> Chances:
        return self.groups @ GROUPS

    @property
    def meant(self) -> list[int]:
        return [int(dot) for dot in np.flatnonzero(GROUPS[self.groups.argmax()])]

    def tokens(self, line: Line) -> tuple[str, ...]:
        return line.turns[self.turn].tokens[self.first : self.last + 1]


class Reading(NamedTuple):
    """How a dialogue stands after its last turn."""

    selection: Chances  # that the player would now select each dot
    shared: Chances  # that the partner sees each dot
    answer: Chances  # that the player's reply would open with NEITHER, YES or NO
    closing: float  # that all has been said
    phrases: list[Phrase]

    @property
    def selected(self) -> int:
        return int(self.selection.argmax())


class Tally(NamedTuple):
    hits: int
    trials: int


def selection_tally(lines: Sequence[Line], readings: Sequence[Reading]) -> Tally:
    pairs = zip(lines, readings, strict=True)
    return Tally(sum(line.selected == reading.selected for line, reading in pairs), len(lines))


def phrase_tallies(lines: Sequence[Line], readings: Sequence[Reading]) -> dict[str, Tally]:
    """Of each player's own phrases. One that the reader overlooks counts as wrongly resolved."""
    annotated = proposed = found = resolved = 0
    for line, reading in zip(lines, readings, strict=True):
        own = {(p.turn, p.last): p for p in reading.phrases if line.turns[p.turn].mine}
        annotated, proposed = annotated + len(line.mentions), proposed + len(own)
        for mention in line.mentions:
            if phrase := own.get((mention.turn, mention.last)):
                found += phrase.first == mention.first
                resolved += phrase.meant == np.flatnonzero(mention.dots).tolist()
    return {
        "Annotated phrases found, to the token": Tally(found, annotated),
        "Found phrases that are annotated": Tally(found, proposed),
        "Annotated phrases given exactly the right dots": Tally(resolved, annotated),
    }

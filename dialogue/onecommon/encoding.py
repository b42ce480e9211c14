"""Dialogues as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon.corpus import Turn
from lingodroids.dialogue.onecommon.words import END_OF_TURN, SELECTION, Vocabulary, tokenise

LENGTHS = 50, 90, 170  # each is compiled once; a longer dialogue loses its beginning


class Encoded(NamedTuple):
    tokens: NDArray[np.int32]
    speakers: NDArray[np.int32]  # 0 for whoever spoke first
    turns: NDArray[np.int32]  # with `places`, where each token came from
    places: NDArray[np.int32]
    seat: int  # the speaker who is "mine"


def encode(turns: Sequence[Turn], vocabulary: Vocabulary) -> Encoded:
    rows = []
    for number, turn in enumerate(turns):
        speaker = turn.mine != turns[0].mine
        for place, token in enumerate(turn.tokens):
            rows += [(vocabulary.id(piece), speaker, number, place) for piece in tokenise(token)]
        rows.append((END_OF_TURN, speaker, number, -1))
    rows.append((SELECTION, False, len(turns), -1))
    tokens, speakers, numbers, places = np.array(rows[-LENGTHS[-1] :], np.int32).T
    return Encoded(tokens, speakers, numbers, places, int(bool(turns) and not turns[0].mine))


def padded_length(tokens: int) -> int:
    return next(length for length in LENGTHS if tokens <= length)


def padded(values: NDArray[np.int32], length: int) -> NDArray[np.int32]:
    return np.pad(values, (0, length - len(values)))

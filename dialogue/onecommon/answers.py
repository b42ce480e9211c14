"""Whether a reply works as a yes or a no, by what it does to the reader."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

import numpy as np
from scipy.special import logit

from lingodroids.dialogue.onecommon.corpus import Line, Turn
from lingodroids.dialogue.onecommon.reader import Reader
from lingodroids.dialogue.onecommon.topic import Answer
from lingodroids.dialogue.onecommon.words import tokenise

SENTENCE_ENDS = {".", "!", "?"}
CLAUSE_ENDS = {",", ";", *SENTENCE_ENDS}
OPENING, TERSE = 8, 4  # tokens
ASSENT, DISSENT = 0.44, -0.5  # see `assent`
# A question whose answer the reader cannot guess: the pair is at the very edge of the view.
QUESTION = "do you see a large black dot with a small light grey dot directly below?"
EDGE_VIEW = np.array(
    [
        [0.9, -0.1, 0.7, -0.9],
        [0.9, 0.2, -0.7, 0.6],
        [-0.7, 0.1, 0.0, 0.0],
        [-0.3, -0.6, 0.3, 0.4],
        [-0.2, 0.6, -0.3, -0.3],
        [-0.1, 0.0, 0.3, 0.9],
        [-0.6, 0.6, -0.7, -0.1],
    ],
    np.float32,
)


def answer_in(reader: Reader, tokens: Sequence[str]) -> Answer:
    """By the first word, clause or sentence, whichever says most."""
    sentence = tuple(takewhile(lambda token: token not in SENTENCE_ENDS, tokens[:OPENING]))
    clause = tuple(takewhile(lambda token: token not in CLAUSE_ENDS, sentence))
    lean = max((assent(reader, each) for each in (clause[:1], clause, sentence)), key=abs)
    # Any talk of dots leans a little towards yes, but "correct" or "it does" can mean nothing else.
    least = ASSENT / 2 if len(tokens) <= TERSE and "?" not in tokens else ASSENT
    return "yes" if lean > least else "no" if lean < DISSENT else "maybe"


def assent(reader: Reader, clause: tuple[str, ...]) -> float:
    """1 if this reply tells the reader as much as a yes that dots are shared, and -1 as a no."""
    reply, yes, no = (_odds_shared(reader, each) for each in (clause, ("yes",), ("no",)))
    return (2 * reply - yes - no) / max(yes - no, 0.1)


@lru_cache(maxsize=1000)
def _odds_shared(reader: Reader, reply: tuple[str, ...]) -> float:
    turns = Turn(True, tuple(tokenise(QUESTION))), Turn(False, reply)
    return float(logit(reader.read([Line(EDGE_VIEW, turns)])[0].shared[:2]).sum())

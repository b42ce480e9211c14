"""What a player says: it drafts several sentences, and keeps the one that the reader takes best."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon.belief import Belief
from lingodroids.dialogue.onecommon.corpus import Line
from lingodroids.dialogue.onecommon.listener import said
from lingodroids.dialogue.onecommon.phrases import Wording
from lingodroids.dialogue.onecommon.reader import BATCH, Reader
from lingodroids.dialogue.onecommon.readings import Reading
from lingodroids.dialogue.onecommon.task import DOTS

NEAR = 1.5  # how fast a neighbour loses appeal, by the view radius
STALE = 0.2  # what is left of a pair's appeal each time that it comes up


class Draft(NamedTuple):
    text: str
    dots: tuple[int, ...] = ()  # those that its phrases mean, in order
    appeal: float = 1.0


class Speaker:
    def __init__(
        self, reader: Reader, view: NDArray[np.float32], wording: Wording, belief: Belief
    ) -> None:
        self._reader, self._view, self._wording, self._belief = reader, view, wording, belief
        self._mentioned: Counter[frozenset[int]] = Counter()

    def note(self, dots: Iterable[int]) -> None:
        """Either player has spoken of these together."""
        self._mentioned[frozenset(dots)] += 1

    def offer(self) -> Draft:
        pairs = self._best_pairs(itertools.permutations(range(DOTS), 2), ())[:BATCH]
        return self._rehearse([Draft(self._wording.description(*p), p, a) for a, p in pairs])

    def ask(self, topic: Sequence[int]) -> Draft:
        further = ((topic[0], dot) for dot in range(DOTS) if dot not in topic)
        pairs = self._best_pairs(further, topic)[: BATCH // 2] * 2
        return self._rehearse([Draft(self._wording.question(*p), p, a) for a, p in pairs])

    def account(self, dot: int, topic: Sequence[int]) -> Draft:
        around = ((dot, other) for other in {*topic} - {dot} or {*range(DOTS)} - {dot})
        _, pair = self._best_pairs(around, ())[0]
        return Draft(self._wording.account(*pair), pair)

    def propose(self, topic: Sequence[int]) -> Draft:
        drafts = [Draft(self._wording.proposal(topic[0], topic), (topic[0],)) for _ in range(BATCH)]
        return Draft(self._rehearse(drafts).text)

    def confirm(self, dot: int, topic: Sequence[int]) -> Draft:
        return Draft(f"ok, picking {self._wording.name(dot, topic)}")

    def _best_pairs(
        self, pairs: Iterable[tuple[int, ...]], topic: Sequence[int]
    ) -> list[tuple[float, tuple[int, ...]]]:
        """With their appeal: near neighbours, which the partner should see and has not heard of."""

        def appeal(pair: tuple[int, ...]) -> float:
            nearness = math.exp(-NEAR * math.dist(*self._view[list(pair), :2]))
            novelty = STALE ** self._mentioned[frozenset(pair)]
            return self._belief.all_shared([*pair, *topic]) * nearness * novelty

        return sorted(((appeal(pair), pair) for pair in pairs), reverse=True)

    def _rehearse(self, drafts: Sequence[Draft]) -> Draft:
        """One of the reader's networks plays a partner who sees these very dots."""
        lines = [Line(self._view, (said(draft.text),)) for draft in drafts]
        trials = zip(drafts, self._reader.read(lines, members=1), strict=True)
        return max(trials, key=lambda trial: _promise(*trial))[0]


def _promise(draft: Draft, heard: Reading) -> float:
    if len(heard.phrases) < len(draft.dots):
        return 0.0
    meant = zip(heard.phrases, draft.dots, strict=False)
    return draft.appeal * math.prod(float(phrase.dots[dot]) for phrase, dot in meant)

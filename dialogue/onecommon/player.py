"""A player of the whole game.

It offers a pair of dots. Once either player finds the other's pair, that is the topic, and they
ask each other about further dots around it, since two views often hold pairs that merely look
alike. Each yes adds to the player's trust in the topic and each no takes away, until it proposes
a dot or offers another pair.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon.belief import Belief
from lingodroids.dialogue.onecommon.corpus import Line, Turn
from lingodroids.dialogue.onecommon.listener import CERTAIN, Heard, Listener, assent, said
from lingodroids.dialogue.onecommon.phrases import Wording
from lingodroids.dialogue.onecommon.reader import BATCH, Reader
from lingodroids.dialogue.onecommon.readings import NO, YES, Reading
from lingodroids.dialogue.onecommon.task import DOTS
from lingodroids.dialogue.onecommon.words import tokenise

MAX_TOKENS = 120  # of a message; a longer one would push all else out of the reader's reach
REHEARSERS = 1  # networks that hear each draft
FOUND = 0.5  # the least chance of what the partner describes, for a maybe
ASSENT, DISSENT = 0.6, -0.6  # a reply between these is a maybe
GAINS = {"yes": 1.0, "maybe": 0.1, "no": -0.3}  # in trust
WAVERING = 0.5  # with less trust than this, a no ends the topic
SURE = 1.7  # trust enough to propose a dot
HURRY = 0.1  # less is enough for each turn past the tenth
LOYALTY = 4  # odds in favour of the topic's dots, and again of its anchor
NEAR = 1.5  # how fast a neighbour loses appeal, by the view radius
AGREED = 0.2  # the least chance that a proposal means the player's choice


class Draft(NamedTuple):
    text: str
    dots: tuple[int, ...] = ()  # those that it should bring to mind
    prospect: float = 1.0  # that the partner sees them


class Player:
    def __init__(self, reader: Reader, view: NDArray[np.float32], rng: np.random.Generator) -> None:
        self._reader, self._view = reader, view
        self._wording = Wording(view, rng)
        self._listener = Listener(reader, view, self._wording)
        self._belief = Belief(view)
        self._gaps = np.linalg.norm(view[:, None, :2] - view[:, :2], axis=-1)
        self._turns: list[Turn] = []  # since the last pair was offered
        self._spoken = 0
        self._topic: list[int] = []  # its anchor first
        self._trust = 0.0
        self._offered: tuple[int, ...] = ()  # dots that await the partner's yes or no
        self._tried: Counter[frozenset[int]] = Counter()
        self._has_proposed = False
        self._answer = ""
        self._asked_about: int | None = None
        self.choice = int(self.shared.argmax())
        self.settled = False

    @property
    def shared(self) -> NDArray[np.float64]:
        return self._belief.shared

    def hear(self, text: str) -> None:
        if not (tokens := tuple(tokenise(text)[:MAX_TOKENS])):
            return
        self._turns.append(Turn(False, tokens))
        self._answer, self._asked_about = "", None
        if self._offered:
            lean = assent(self._reader, self._turns[-1])
            self._weigh(
                self._offered, "yes" if lean > ASSENT else "no" if lean < DISSENT else "maybe"
            )
            if not DISSENT <= lean <= ASSENT:
                self._belief.learn(self._offered, lean > 0)
            self._offered = ()
        heard = self._listener.listen(self._turns)
        self._choose(heard.reading)
        self.settled = self._is_agreed(heard)
        self._has_proposed &= self.settled
        if heard.claims and not self.settled:
            self._consider(heard, is_question="?" in tokens)

    def speak(self) -> str:
        self._spoken += 2
        if self.settled:
            draft = Draft(f"ok, picking {self._wording.name(self.choice, ())}")
        elif self._asked_about is not None:
            draft = self._account(self._asked_about)
        elif not self._topic:
            draft = self._offer()
        elif self._trust >= SURE - HURRY * max(self._spoken - 10, 0) or len(self._topic) > 4:
            draft = self._propose()
        else:
            draft = self._ask()
        text, self._answer, self._asked_about = self._answer + draft.text, "", None
        self._turns.append(Turn(True, tuple(tokenise(text))))
        self._offered = draft.dots
        self._tried[frozenset(draft.dots)] += 1
        return text

    def _is_agreed(self, heard: Heard) -> bool:
        if heard.reading.closing < 0.5:
            return False
        if not heard.claims:
            return self._has_proposed and assent(self._reader, self._turns[-1]) > DISSENT
        meant = max(phrase.dots[self.choice] for phrase in heard.claims)
        if self.choice in self._topic:
            return bool(meant > AGREED)
        has_grounds = len(heard.named) > 1 or self._trust >= 1
        return bool(
            meant > CERTAIN and heard.found > FOUND and has_grounds and not self._has_proposed
        )

    def _consider(self, heard: Heard, is_question: bool) -> None:
        """Answer what the partner describes or asks, and weigh it."""
        named, is_found = heard.named, heard.found > FOUND and heard.reading.closing < 0.5
        if is_found and len(named) == 1 and named[0] in self._topic:
            if is_question:
                yes, no = heard.reading.answer[[YES, NO]]
                self._answer = "" if yes + no < 0.4 else "yes. " if yes > no else "no. "
                self._asked_about = named[0]
            return
        if not {*named} & {*self._topic} or (heard.fits and named[0] != self._topic[0]):
            self._topic, self._trust = [], 0.0
            del self._turns[:-1]
        answer = "yes" if heard.fits else "maybe" if is_found else "no"
        is_repeated = heard.fits and self._trust >= 1 and {*named} <= {*self._topic}
        self._weigh(named, "maybe" if is_repeated else answer)
        self._answer = f"{answer}. "
        if heard.fits:
            self._belief.learn(named, True)
            self._tried[frozenset(named)] += 1

    def _weigh(self, dots: Sequence[int], answer: str) -> None:
        self._trust += GAINS[answer]
        if answer == "yes" and self._trust < 1 + WAVERING:
            self._topic = list(dots)  # in place of mere maybes
        elif answer == "yes" or (answer == "maybe" and not self._topic):
            self._topic = list(dict.fromkeys([*self._topic, *dots]))
        elif answer == "no" and self._trust < WAVERING:
            self._topic, self._trust = [], 0.0

    def _choose(self, reading: Reading) -> None:
        odds = reading.selection * self.shared
        odds[self._topic] *= LOYALTY
        odds[[self.choice] if self._has_proposed else self._topic[:1]] *= LOYALTY
        self.choice = int(odds.argmax())

    def _offer(self) -> Draft:
        pairs = self._likeliest(itertools.permutations(range(DOTS), 2))
        drafts = [Draft(self._wording.description(*pair), pair, p) for p, pair in pairs[:BATCH]]
        self._turns.clear()
        return self._rehearse(drafts)

    def _ask(self) -> Draft:
        pairs = self._likeliest((self._topic[0], dot) for dot in {*range(DOTS)} - {*self._topic})
        drafts = [
            Draft(self._wording.question(*pair), pair, p) for p, pair in pairs[: BATCH // 2] * 2
        ]
        return self._rehearse(drafts)

    def _account(self, dot: int) -> Draft:
        _, pair = self._likeliest((dot, other) for other in range(DOTS) if other != dot)[0]
        return Draft(self._wording.account(*pair), pair)

    def _propose(self) -> Draft:
        anchor = self._topic[0]
        drafts = [
            Draft(self._wording.proposal(anchor, self._topic), (anchor,)) for _ in range(BATCH)
        ]
        self.choice, self._has_proposed = anchor, True
        return Draft(self._rehearse(drafts).text)

    def _likeliest(self, pairs: Iterable[tuple[int, ...]]) -> list[tuple[float, tuple[int, ...]]]:
        """Best first: near neighbours that the partner probably sees and has not heard of."""

        def prospect(pair: tuple[int, ...]) -> float:
            novelty = 0.2 ** self._tried[frozenset(pair)]
            nearness = np.exp(-NEAR * self._gaps[pair])
            return float(self._belief.all_shared([*pair, *self._topic]) * nearness * novelty)

        return sorted(((prospect(pair), pair) for pair in pairs), reverse=True)

    def _rehearse(self, drafts: Sequence[Draft]) -> Draft:
        """The draft that would work best on the reader, were it the partner and saw these dots."""
        lines = [Line(self._view, (said(draft.text),)) for draft in drafts]
        scores = []
        for draft, heard in zip(drafts, self._reader.read(lines, REHEARSERS), strict=True):
            meant = [
                phrase.dots[dot] for phrase, dot in zip(heard.phrases, draft.dots, strict=False)
            ]
            scores.append(draft.prospect * np.prod(meant) * (len(meant) == len(draft.dots)))
        return drafts[int(np.argmax(scores))]

"""A player of the whole game.

It offers a pair of dots. Once either player finds the other's pair, that is the topic, and they
ask each other about further dots around it, since two views often hold pairs that merely look
alike. Each yes adds to the player's trust in the topic and each no takes away, until it proposes
a dot or offers another pair.
"""

import numpy as np
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon.answers import answer_in
from lingodroids.dialogue.onecommon.belief import Belief
from lingodroids.dialogue.onecommon.corpus import Turn
from lingodroids.dialogue.onecommon.listener import CERTAIN, Heard, Listener
from lingodroids.dialogue.onecommon.phrases import Wording
from lingodroids.dialogue.onecommon.reader import Reader
from lingodroids.dialogue.onecommon.readings import Reading
from lingodroids.dialogue.onecommon.speaker import Draft, Speaker
from lingodroids.dialogue.onecommon.topic import Answer, Topic
from lingodroids.dialogue.onecommon.words import tokenise

MAX_TOKENS = 120  # of a message; a longer one would push all else out of the reader's reach
LOYALTY = 4  # odds in favour of the topic's dots, and again of its anchor
AGREED = 0.2  # the least chance that a proposal means a dot of the topic, for that to be taken
OPENINGS = {"yes": "yes. ", "maybe": "hmm. maybe. ", "no": "no. ", None: ""}
BRIEF = 12  # tokens, too few to describe a pair


class Player:
    def __init__(self, reader: Reader, view: NDArray[np.float32], rng: np.random.Generator) -> None:
        wording = Wording(view, rng)
        self._reader, self._belief = reader, Belief(view)
        self._listener = Listener(reader, view, wording)
        self._speaker = Speaker(reader, view, wording, self._belief)
        self._topic = Topic()
        self._turns: list[Turn] = []  # since the topic came up
        self._own_turns = 0
        self._offered: tuple[int, ...] = ()  # dots that await the partner's answer
        self._has_proposed = False
        self._answer: Answer | None = None  # with which its next turn opens
        self._asked_about: int | None = None
        self.choice = int(self.shared.argmax())
        self.settled = False

    @property
    def shared(self) -> NDArray[np.float64]:
        """The chance that the partner sees each dot."""
        return self._belief.shared

    def hear(self, text: str) -> None:
        if not (tokens := tuple(tokenise(text)[:MAX_TOKENS])):
            return
        self._turns.append(Turn(False, tokens))
        reply = answer_in(self._reader, tokens)
        if self._offered:
            self._topic.weigh(self._offered, reply)
            if reply != "maybe":
                self._belief.learn(self._offered, reply == "yes")
        self._offered, self._answer, self._asked_about = (), None, None
        heard = self._listener.listen(self._turns)
        if heard.claims or not self._has_proposed or reply == "no":  # a bare "ok" changes no dot
            self._choose(heard.reading)
        self.settled = heard.is_closing and self._agrees(heard, reply)
        self._has_proposed &= self.settled
        if heard.claims and not self.settled:
            self._consider(heard)

    def speak(self) -> str:
        self._own_turns += 1
        draft = self._draft()
        text = OPENINGS[self._answer] + draft.text
        self._turns.append(Turn(True, tuple(tokenise(text))))
        self._speaker.note(draft.dots)
        self._offered, self._answer, self._asked_about = draft.dots, None, None
        return text

    def _draft(self) -> Draft:
        topic = self._topic.dots
        if self.settled:
            return self._speaker.confirm(self.choice, topic)
        if self._asked_about is not None:
            return self._speaker.account(self._asked_about, topic)
        if not topic:
            self._turns.clear()
            return self._speaker.offer()
        if not self._topic.is_ripe(self._own_turns):
            return self._speaker.ask(topic)
        self.choice, self._has_proposed = topic[0], True
        return self._speaker.propose(topic)

    def _choose(self, reading: Reading) -> None:
        odds = reading.selection * self.shared
        odds[self._topic.dots] *= LOYALTY
        odds[[self.choice] if self._has_proposed else self._topic.dots[:1]] *= LOYALTY
        self.choice = int(odds.argmax())

    def _agrees(self, heard: Heard, reply: Answer) -> bool:
        """Whether the partner's closing words mean this player's choice."""
        if not heard.claims:
            return self._has_proposed and reply != "no"
        meant = max(float(phrase.dots[self.choice]) for phrase in heard.claims)
        if self.choice in self._topic.dots:
            return meant > AGREED
        has_grounds = len(heard.named) > 1 or self._topic.is_confirmed
        return meant > CERTAIN and heard.is_found and has_grounds and not self._has_proposed

    def _consider(self, heard: Heard) -> None:
        """Answer what the partner describes or asks, and weigh it."""
        named, known = heard.named, self._topic.dots
        is_found = heard.is_found and not heard.is_closing
        tokens = self._turns[-1].tokens
        is_brief = len(tokens) <= BRIEF or (is_found and len(named) == 1)
        if known and is_brief and not heard.is_closing and {*named} <= {*known}:
            if "?" in tokens:  # about the topic's own dots
                self._answer = heard.usual_answer
                self._asked_about = (named or known)[0]
            return
        if not {*named} & {*known} or (heard.fits and named[0] != known[0]):
            self._topic = Topic()
            del self._turns[:-1]
        self._answer = "yes" if heard.fits else "maybe" if is_found else "no"
        is_repeated = heard.fits and self._topic.is_confirmed and {*named} <= {*known}
        self._topic.weigh(named, "maybe" if is_repeated else self._answer)
        if heard.fits:
            self._belief.learn(named, True)
            self.choice = self._topic.dots[0]
        if is_found:
            self._speaker.note(named)

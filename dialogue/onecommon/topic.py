"""The dots that two players believe they have both found, and how far one of them trusts that."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Answer = Literal["yes", "maybe", "no"]

# A no costs little, as the partner often cannot see a dot beside those that it does see.
GAINS = {"yes": 1.0, "maybe": 0.1, "no": -0.3}
WAVERING = 0.5  # with less trust than this, a no ends the topic
SURE = 1.7  # trust enough to propose a dot
PATIENCE, HURRY = 5, 0.2  # after so many of its own turns, each lowers that by so much
MOST = 5  # dots, after which there is little left to ask
DOUBTED = 3  # the most dots that a maybe brings, so that it leaves something to ask


@dataclass
class Topic:
    dots: list[int] = field(default_factory=list)  # the first is its anchor
    trust: float = 0.0

    @property
    def is_confirmed(self) -> bool:
        return self.trust >= GAINS["yes"]

    def is_ripe(self, own_turns: int) -> bool:
        return self.trust >= SURE - HURRY * max(own_turns - PATIENCE, 0) or len(self.dots) >= MOST

    def weigh(self, dots: Sequence[int], answer: Answer) -> None:
        """Either player's answer about these dots."""
        if answer == "yes" and self.trust < WAVERING:
            self.dots = []  # they were mere maybes
        self.trust += GAINS[answer]
        if answer == "yes":
            self.dots = list(dict.fromkeys([*self.dots, *dots]))
        elif answer == "maybe" and not self.dots:
            self.dots = list(dots[:DOUBTED])
        elif answer == "no" and self.trust < WAVERING:
            self.dots, self.trust = [], 0.0

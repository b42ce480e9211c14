"""A player that talks in a private code, in a module that other processes can import."""

import os
import signal
from typing import NamedTuple


class Coder:
    """Names its dots one by one by size and colour, until the partner has one of them."""

    def __init__(self, view, rng):
        self._names = [f"dot {size:.2f} {colour:.3f}" for _, _, size, colour in view]
        self._untried = list(rng.permutation(len(view))) * 3
        self.choice, self.settled = 0, False

    def hear(self, text):
        if text in self._names:
            self.choice = self._names.index(text)
        self.settled = text in ("Yes!", *self._names)

    def speak(self):
        if self.settled:
            return "Yes!"
        self.choice = self._untried.pop()
        return self._names[self.choice]


class Agent(NamedTuple):
    """Stands in for the trained one. With the reader `fatal`, its process is killed."""

    reader: str

    def check(self):
        pass

    def __call__(self):
        if self.reader.endswith("fatal"):
            os.kill(os.getpid(), signal.SIGKILL)
        return Coder

"""Telling the operator of each problem once, and not on every step that it lasts."""

import contextlib
import sys
from collections.abc import Iterable


class Notices:
    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._showing: list[str] = []

    def show(self, problems: Iterable[str]) -> None:
        present = [problem for problem in problems if problem]
        for problem in present:
            if problem not in self._showing:
                with contextlib.suppress(OSError):  # a closed terminal must not end the motor loop
                    print(self._prefix + problem, file=sys.stderr, flush=True)
        self._showing = present

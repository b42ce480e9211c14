"""Local view cells: one for each experience, active when a sense meets its view again."""

import math
from collections import deque
from collections.abc import Collection
from typing import NamedTuple

from lingodroids.geometry import Pose
from lingodroids.mapping.estimate import Estimate
from lingodroids.mapping.senses.sense import Sense, View
from lingodroids.mapping.templates import Templates

TRAIL = 8  # key frames
SHORTLIST = 3
CROWD, DISTINCT = 8, 1.5  # a view stands out if it is this many times as alike as the eighth
RIVALRY = 0.8  # of the best template's correlation, for another to be worth a check


class Match(NamedTuple):
    cell: int
    offset: Estimate  # of the robot, in the frame of the remembered view
    likeness: float


class LocalViews:
    """One sense's remembered views, and the last few that it saw."""

    def __init__(self, sense: Sense) -> None:
        self.sense = sense
        self.memories: dict[int, View] = {}
        self._templates = Templates(sense.template_shape, sense.shifts)
        self._trail: deque[tuple[View, Pose]] = deque(maxlen=TRAIL)
        self._present: View | None = None

    @property
    def present(self) -> View:
        """The latest view, enriched by those before it."""
        if self._present is None:
            (view, pose), *earlier = self._trail
            self._present = self.sense.enrich(view, [(old, pose.to(at)) for old, at in earlier])
        return self._present

    def see(self, view: View, reckoned: Pose) -> None:
        self._trail.appendleft((view, reckoned))
        self._present = None

    def lose_track(self) -> None:
        self._trail.clear()

    def learn(self, cell: int, view: View) -> None:
        self.memories[cell] = view
        self._templates.add(cell, self.sense.template(view))

    def forget(self, cell: int) -> None:
        if self.memories.pop(cell, None):
            self._templates.remove(cell)

    def check(self, cell: int, view: View, guess: Estimate) -> Match | None:
        fit = cell in self.memories and self.sense.compare(self.memories[cell], view, guess)
        return Match(cell, *fit) if fit else None

    def recall(self, view: View, ignored: Collection[int]) -> list[tuple[int, Estimate]]:
        """The cells that look most like a view, best first, each with a guess at the offset."""
        ranked = self._templates.search(self.sense.template(view), CROWD + len(ignored))
        ranked = [each for each in ranked if each[0] not in ignored][:CROWD]
        shortlist = ranked[:SHORTLIST]
        if not self.sense.reach:  # with no check to pass, only a view that stands out is evidence
            shortlist = [each for each in ranked[:1] if each[1] >= DISTINCT * ranked[-1][1]]
        spreads = self.sense.reach / 4, max(self.sense.column, math.radians(3))
        return [
            (cell, Estimate.within(Pose(0, 0, shift * self.sense.column), *spreads))
            for cell, score, shift in shortlist
            if score >= RIVALRY * ranked[0][1] > 0
        ]

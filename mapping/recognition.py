"""Which known place, if any, the robot is at: local views propose, and pose cells decide."""

import math
from collections import deque
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lingodroids.geometry import Pose
from lingodroids.mapping.estimate import Estimate
from lingodroids.mapping.experience_map import ExperienceMap
from lingodroids.mapping.local_views import LocalViews, Match
from lingodroids.mapping.pose_cells import PoseCells, agree
from lingodroids.mapping.senses.sense import View

EXPECTED = 2  # experiences checked where the robot believes that it is
FACING = 0.6  # radians, within which a forward camera can know a place
RUMOUR_FRAMES = 8
INHIBITED = 0.5  # a view cell is silenced by one that is twice as sure
EXPECTED_TURN = math.radians(3)


class Sighting(NamedTuple):
    frame: int
    match: Match
    shift: Pose  # carries the pose that it believed then to the one that the match suggests


class Recogniser:
    def __init__(self, chart: ExperienceMap, eye: LocalViews, pose_cells: PoseCells) -> None:
        self._chart = chart
        self._eye = eye
        self._pose_cells = pose_cells
        self._rumours: deque[list[Sighting]] = deque(maxlen=RUMOUR_FRAMES)  # newest first

    def step(
        self, frame: int, view: View, motion: Pose, believed: Pose, recent: Collection[int]
    ) -> list[Sighting]:
        """The sightings that the pose cells accept. `recent` cells are no evidence of a loop."""
        sightings = [
            Sighting(frame, match, self.pose_at(match).then(believed.inverse()))
            for match in self._matches(view, believed, recent)
        ]
        seen = [self.pose_at(each.match) for each in sightings if each.match.cell not in recent]
        packet = self._pose_cells.step(motion, believed, seen)
        # The network wraps, so a far place can share the cells of the believed one.
        moved = not self._pose_cells.share_cells(packet, believed)
        accepted, rumours = [], []
        for sighting in sightings:
            pose = self.pose_at(sighting.match)
            expected = agree(pose, believed)
            if self._pose_cells.share_cells(packet, pose) and (expected or moved):
                accepted.append(sighting)
            if not expected and sighting.match.cell not in recent:
                rumours.append(sighting)
        self._rumours.appendleft(rumours)
        return accepted

    def witnesses(self, winner: Sighting, believed: Pose) -> list[Sighting]:
        """The earlier sightings that built up the packet which has now won."""
        pose = winner.shift.then(believed)
        return [
            sighting
            for sightings in self._rumours
            for sighting in sorted(sightings, key=lambda each: each.match.likeness)
            if agree(sighting.shift.then(believed), pose, packets=2)
        ]

    def settle(self, pose: Pose) -> None:
        """Views excite the cells of their corrected poses, so the packet moves with the map."""
        self._pose_cells.reset(pose)
        self._rumours.clear()

    def pose_at(self, match: Match) -> Pose:
        return self._chart.pose(match.cell).then(match.offset.pose)

    def nearby(self, pose: Pose, radius: float) -> list[int]:
        """The experiences whose views could be recognised from a pose, nearest first."""
        near = self._chart.within(pose.point, radius)
        if self._eye.sense.all_round:
            return near
        return [each for each in near if abs(self._chart.pose(each).to(pose).heading) < FACING]

    def _matches(self, view: View, believed: Pose, recent: Collection[int]) -> list[Match]:
        matches: list[Match] = []
        tried = set()
        for cell, guess in self._candidates(view, believed, recent):
            here = self._chart.pose(cell).then(guess.pose)
            redundant = sum(agree(here, self.pose_at(match), 2) for match in matches) >= EXPECTED
            if cell not in tried and not redundant:
                tried.add(cell)
                if match := self._eye.check(cell, view, guess):
                    matches.append(match)
        best = max((match.likeness for match in matches if match.cell not in recent), default=0)
        return [match for match in matches if match.likeness >= INHIBITED * best]

    def _candidates(
        self, view: View, believed: Pose, recent: Collection[int]
    ) -> Iterator[tuple[int, Estimate]]:
        """Where it believes that it is, where the last rumour would put it, and look-alikes."""
        reach = self._eye.sense.reach
        near = self.nearby(believed, reach)
        cells = [(cell, believed) for cell in near if cell not in recent][:EXPECTED]
        cells += [(cell, believed) for cell in near[:1] if cell in recent]
        if rumours := next((each for each in self._rumours if each), None):
            rumoured = max(rumours, key=lambda each: each.match.likeness).shift.then(believed)
            cells += [(cell, rumoured) for cell in self.nearby(rumoured, reach)[:1]]
        for cell, pose in cells:
            yield cell, Estimate.within(self._chart.pose(cell).to(pose), reach / 8, EXPECTED_TURN)
        yield from self._eye.recall(view, ignored=recent)

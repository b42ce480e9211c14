"""The ground that go-to games are played on, and how often robots would meet there by luck."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from lingodroids.geometry import Floats, Pose
from lingodroids.host.agenda import Stage
from lingodroids.host.results import Results
from lingodroids.seeds import stream

CELL_M = 0.1
BESIDE_TRACK_M = 0.5  # floor this near to an experience is taken to be free
SPOTS = 1000  # which fix the chance level to a few parts in a thousand
EXPLORED_IN = {Stage.INITIAL: Stage.EXPLORATION, Stage.FINAL: Stage.FURTHER_EXPLORATION}


class Luck(NamedTuple):
    chance: float | None = None  # that robots at two random spots would meet
    different_words: float | None = None  # that robots sent to different words would


class Ground:
    """As the robots' maps show it, laid on one another. Maps show no walls."""

    def __init__(self, results: Results, range_m: float) -> None:
        self.results = results
        self._range_m = range_m

    def floor(self, stage: Stage) -> Floats:
        """Evenly spread points where a robot could stand during a stage of go-to games."""
        survey = self._survey(stage)
        tracks = [
            self.place(robot, survey, self.results.snapshot(robot, survey).experiences)
            for robot in self.results.robots
        ]
        reach = round(BESIDE_TRACK_M / CELL_M)
        around = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
        cells = np.rint(np.vstack(tracks) / CELL_M)[:, None] + around[np.hypot(*around.T) <= reach]
        floor: Floats = CELL_M * np.unique(cells.reshape(-1, 2), axis=0)
        return floor

    def frame(self, robot: str, survey: Stage) -> Pose:
        """The turn and shift that best lay a robot's map on the ground."""
        return self.results.frame(robot, survey)

    def frames(self) -> dict[str, Pose]:
        """For each robot's latest map."""
        return {robot: self.frame(robot, self.results.last_survey) for robot in self.results.robots}

    def place(self, robot: str, survey: Stage, points: Sequence[Sequence[float]]) -> Floats:
        """Where on the ground these points of a robot's map lie."""
        return self.frame(robot, survey).carry(np.reshape(points, (-1, 2)))

    def is_walled(self, stage: Stage, a: Floats, b: Floats) -> bool:
        return False

    def luck(self, stage: Stage) -> Luck:
        return Luck(self._chance(stage), self._different_words(stage))

    def _chance(self, stage: Stage) -> float | None:
        floor = self.floor(stage)
        if not len(floor):
            return None
        spots = stream(0, "chance").choice(floor, SPOTS)
        return self._share(stage, spots, np.triu(np.ones((SPOTS, SPOTS), bool), k=1))

    def _different_words(self, stage: Stage) -> float | None:
        survey, robots = self._survey(stage), self.results.robots
        readings = [self.results.snapshot(robot, survey).readings for robot in robots]
        owners = np.repeat(robots, [len(each) for each in readings])
        words = np.array(list(itertools.chain(*readings)))
        spots = [
            self.place(robot, survey, list(each.values()))
            for robot, each in zip(robots, readings, strict=True)
        ]
        trials = (owners[:, None] != owners) & (words[:, None] != words)
        return self._share(stage, np.vstack(spots), np.triu(trials))

    def _share(self, stage: Stage, spots: Floats, trials: Floats) -> float | None:
        """Of the pairs of spots that are trials, those in earshot with no wall between."""
        if not trials.any():
            return None
        near = KDTree(spots).query_pairs(self._range_m, output_type="ndarray")
        pairs = spots[near[trials[near[:, 0], near[:, 1]]]]
        return sum(not self.is_walled(stage, a, b) for a, b in pairs) / int(trials.sum())

    def _survey(self, stage: Stage) -> Stage:
        return stage if self.results.is_surveyed(stage) else EXPLORED_IN[stage]

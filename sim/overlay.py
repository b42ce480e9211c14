"""Lays the console's maps on the true floor plan. It is for display alone."""

from collections import defaultdict, deque

import numpy as np

from lingodroids.geometry import Floats, Pose, rigid_fit
from lingodroids.host.console.board import Board
from lingodroids.sim.truth import Truth
from lingodroids.sim.world import World

SAMPLES = 200
AXIS = np.array([[0.0, 0.0], [1.0, 0.0]])  # two points of a pose, so that one pose gives a turn


class Overlay:
    def __init__(self, board: Board, world: World, truth: Truth) -> None:
        self._board, self._world, self._truth = board, world, truth
        self._faces: Floats | None = None
        self._seen: dict[str, float] = {}
        self._pairs: defaultdict[str, deque[Floats]] = defaultdict(lambda: deque(maxlen=SAMPLES))

    def update(self) -> None:
        if self._faces is not self._world.faces:  # the doors have moved
            self._faces = self._world.faces
            self._board.lay_plan(self._faces[:, :4])
        for robot, glimpse in self._board.glimpses.items():
            if glimpse.pose and glimpse.time != self._seen.get(robot):
                self._seen[robot] = glimpse.time
                self._fit(robot, glimpse.pose, self._truth.pose_at(robot, glimpse.time))

    def _fit(self, robot: str, believed: Pose, true: Pose) -> None:
        pairs = self._pairs[robot]
        pair = np.hstack([believed.carry(AXIS), true.carry(AXIS)])
        if not pairs or np.abs(pair - pairs[-1]).max() > 0.3:  # or a long wait would outweigh all
            pairs.append(pair)
            table = np.concatenate(pairs)
            self._board.place(robot, rigid_fit(table[:, :2], table[:, 2:]))

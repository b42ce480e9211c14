"""The true ground of a simulated run: its walls, its rooms, and where the robots really stood."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial import KDTree

from lingodroids.geometry import Floats, Point, Pose, rigid_fit
from lingodroids.host.agenda import Stage
from lingodroids.host.ground import Ground
from lingodroids.host.results import Results
from lingodroids.onboard.pioneer import BODY_RADIUS
from lingodroids.sim.floor_plan import FloorPlan
from lingodroids.sim.rays import crossings
from lingodroids.sim.rooms import CELL, Rooms

SMALLEST_ROOM_M2 = 1.0  # of clear floor; less is a nook behind a door

Trajectory = list[tuple[float, Pose]]


class TrueGround(Ground):
    def __init__(
        self, results: Results, range_m: float, plan: FloorPlan, tracks: Mapping[str, Trajectory]
    ) -> None:
        super().__init__(results, range_m)
        self._tracks = {robot: columns(track) for robot, track in tracks.items()}
        self._start = tracks[results.robots[0]][0][1].point
        self._shut, self._opened = (Rooms(plan, at, BODY_RADIUS) for at in (False, True))
        self._is_open = {Stage.INITIAL: False, Stage.FINAL: results.doors_opened}
        self._walls = {
            stage: np.reshape([(*f.start, *f.end) for f in plan.faces(at) if f.is_wall], (-1, 4))
            for stage, at in self._is_open.items()
        }

    def floor(self, stage: Stage) -> Floats:
        rooms = self._opened if self._is_open[stage] else self._shut
        floor: Floats = rooms.points[rooms.labels == rooms.at(self._start)]
        return floor

    def frame(self, robot: str, survey: Stage) -> Pose:
        snapshot = self.results.snapshot(robot, survey)
        if not snapshot.experiences:
            return Pose()
        return rigid_fit(np.array(snapshot.experiences), self._stood(robot, snapshot.born))

    def place(self, robot: str, survey: Stage, points: Sequence[Sequence[float]]) -> Floats:
        """Each point goes with its nearest experience, so that a bent map misplaces nothing."""
        if not points:
            return np.empty((0, 2))
        snapshot, turn = self.results.snapshot(robot, survey), self.frame(robot, survey).heading
        experiences = np.array(snapshot.experiences)
        nearest = KDTree(experiences).query(points)[1]
        offsets = Pose(heading=turn).carry(np.array(points) - experiences[nearest])
        places: Floats = self._stood(robot, snapshot.born)[nearest] + offsets
        return places

    def is_walled(self, stage: Stage, a: Floats, b: Floats) -> bool:
        return crossings(self._walls[stage], *a, *b) > 0

    def scores(self) -> dict[str, int]:
        closed = self._closed_rooms()
        return {"closed_rooms": len(closed), "closed_rooms_reached": len(closed & self._reached())}

    def _closed_rooms(self) -> set[int]:
        """Those that robots can enter only once the doors are open."""
        shut, opened = self._shut, self._opened
        labels, firsts, cells = np.unique(shut.labels, return_index=True, return_counts=True)
        home = opened.at(self._start)
        return {
            int(label)
            for label, first, count in zip(labels, firsts, cells, strict=True)
            if count * CELL**2 >= SMALLEST_ROOM_M2 and opened.at(_point(shut.points[first])) == home
        } - {shut.at(self._start), shut.outdoors}

    def _reached(self) -> set[int]:
        """The rooms in which both robots stood as they met at an imagined place."""
        shut, reached = self._shut, set[int]()
        for game in self.results.go_tos:
            if game.stage is Stage.FINAL and game.imagined and game.outcome.met:
                pair = (game.order.speaker, game.order.hearer)
                rooms = {shut.at(_point(self._stood(robot, [game.end_s])[0])) for robot in pair}
                reached |= rooms if len(rooms) == 1 else set()
        return reached

    def _stood(self, robot: str, times: Sequence[float]) -> Floats:
        return positions(*self._tracks[robot], np.array(times))


def columns(trajectory: Trajectory) -> tuple[Floats, Floats]:
    table = np.array([(time, pose.x, pose.y) for time, pose in trajectory])
    return table[:, 0], table[:, 1:]


def positions(times: Floats, points: Floats, wanted: Floats) -> Floats:
    return np.column_stack([np.interp(wanted, times, axis) for axis in points.T])


def _point(row: Floats) -> Point:
    return float(row[0]), float(row[1])

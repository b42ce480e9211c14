"""What really happened, for scoring and display. No core ever sees it."""

import bisect
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lingodroids.core import Message
from lingodroids.geometry import Pose, rigid_fit
from lingodroids.host.journal import GamePlayed, GoToPlayed
from lingodroids.host.results import Results
from lingodroids.messages import Game, Play
from lingodroids.sim.ground import Trajectory, TrueGround, columns, positions
from lingodroids.sim.office import Office
from lingodroids.tum import write_tum

PERIOD_S = 0.2


class Meeting(NamedTuple):
    distance: float
    through_wall: bool


class MapFit(NamedTuple):
    frame: Pose  # carries the map onto the floor plan
    error: float  # the root mean square that then remains


class Truth:
    def __init__(self, office: Office) -> None:
        self._office = office
        self.trajectories: dict[str, Trajectory] = {name: [] for name in office.pioneers}
        self.meetings: dict[int, Meeting] = {}  # by game
        self._noted = -math.inf
        self.watch(0.0)

    def watch(self, now: float, final: bool = False) -> None:
        if now - self._noted > (0 if final else PERIOD_S - 1e-6):
            self._noted = now
            for name, pioneer in self._office.pioneers.items():
                self.trajectories[name].append((now, pioneer.body.pose))

    def stand_until(self, now: float) -> None:
        """Fill the gap between a resumed run's last poses and its restart."""
        self._noted = max(track[-1][0] for track in self.trajectories.values())
        while self._noted + PERIOD_S <= now:
            self.watch(self._noted + PERIOD_S)

    def check(self, record: Message) -> None:
        """Measure a meeting as the host records it, while the doors are as they were."""
        match record:
            case GamePlayed(order=order) if order.kind == Game.WHERE_ARE_WE:
                self._measure(order, record.time_s)
            case GoToPlayed(order=order) if record.outcome.met:
                self._measure(order, record.end_s)

    def pose_at(self, robot: str, time: float) -> Pose:
        """The last that was watched by then."""
        track = self.trajectories[robot]
        return track[max(bisect.bisect(track, time, key=lambda each: each[0]) - 1, 0)][1]

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for name, trajectory in self.trajectories.items():
            write_tum(folder / f"{name}.tum", trajectory)

    def fit(self, robot: str, believed: Trajectory) -> MapFit:
        """Lay a robot's own trajectory on its true one."""
        times, points = columns(believed)
        truly = positions(*columns(self.trajectories[robot]), times)
        frame = rigid_fit(points, truly)
        return MapFit(frame, math.sqrt(((frame.carry(points) - truly) ** 2).sum(axis=1).mean()))

    def ground(self, results: Results, range_m: float) -> TrueGround:
        return TrueGround(results, range_m, self._office.world.plan, self.trajectories)

    def scores(self, fits: Mapping[str, MapFit]) -> dict[str, Any]:
        impacts = [speed for each in self._office.pioneers.values() for speed in each.body.impacts]
        meetings = self.meetings.values()
        return {
            "meetings": len(meetings),
            "farthest_meeting_m": max((each.distance for each in meetings), default=None),
            "meetings_through_walls": sum(each.through_wall for each in meetings),
            "collisions": len(impacts),
            "fastest_collision_m_per_s": max(impacts, default=None),
            "map_error_m": {robot: fit.error for robot, fit in fits.items()},
        }

    def _measure(self, order: Play, time: float) -> None:
        a, b = (self.pose_at(name, time) for name in (order.speaker, order.hearer))
        walls, _ = self._office.world.obstruction(a.point, b.point)
        self.meetings[order.game] = Meeting(math.dist(a.point, b.point), bool(walls))

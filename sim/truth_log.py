"""The simulator's own log, from which a resumed run gets its bodies and their history back."""

import math
from pathlib import Path
from typing import Self

from lingodroids import disk
from lingodroids.core import Message
from lingodroids.geometry import Pose
from lingodroids.runlog import LOG, RunLog, read_log
from lingodroids.sim.office import Office
from lingodroids.sim.truth import Meeting, Truth

TRUTH_LOG = Path("truth", LOG)
PERIOD_S = 2.0


class Built(Message, frozen=True):
    seed: int  # that drew the wheels' biases and the sound devices' gains


class Watched(Message, frozen=True):
    """What has happened since the last of these."""

    wall_s: float  # since the run began, in all its lives
    poses: dict[str, list[tuple[float, Pose]]]
    impacts: dict[str, list[float]]  # all so far
    meetings: dict[int, Meeting]  # by game


RECORDS = (Built, Watched)


def built_with(folder: Path) -> int | None:
    records = read_log(folder / TRUTH_LOG, [Built]) if (folder / TRUTH_LOG).exists() else ()
    return next((record.seed for _, record in records if isinstance(record, Built)), None)


def recall(folder: Path, truth: Truth, office: Office) -> Watched | None:
    """Put the bodies where the log has them last, with their history. Gives its last record."""
    past = [r for _, r in read_log(folder / TRUTH_LOG, [Watched]) if isinstance(r, Watched)]
    if not past:
        return None
    for name, pioneer in office.pioneers.items():
        truth.trajectories[name][:] = [pose for each in past for pose in each.poses[name]]
        pioneer.body.place(truth.trajectories[name][-1][1])
        pioneer.body.impacts = past[-1].impacts.get(name, [])
    for each in past:
        truth.meetings |= each.meetings
    return past[-1]


class TruthLog:
    def __init__(self, folder: Path, truth: Truth, office: Office) -> None:
        """Puts the bodies where the log has them last."""
        disk.make_folder((folder / TRUTH_LOG).parent)
        self.log = RunLog(folder / TRUTH_LOG, resume=True)
        self.earlier_wall_s = 0.0
        self.due = -math.inf
        self._truth, self._bodies = truth, {n: each.body for n, each in office.pioneers.items()}
        self._poses = self._meetings = 0
        if last := recall(folder, truth, office):
            self.earlier_wall_s = last.wall_s
            self._count()
        else:
            self.log.write(0.0, [Built(office.seed)])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.log.close()

    def keep(self, now: float, wall_s: float) -> None:
        truth = self._truth
        news = Watched(
            self.earlier_wall_s + wall_s,
            {name: track[self._poses :] for name, track in truth.trajectories.items()},
            {name: body.impacts for name, body in self._bodies.items() if body.impacts},
            dict(list(truth.meetings.items())[self._meetings :]),
        )
        self.log.write(now, [news])
        self._count()
        self.due = (now // PERIOD_S + 1) * PERIOD_S

    def _count(self) -> None:
        self._poses = min(map(len, self._truth.trajectories.values()))
        self._meetings = len(self._truth.meetings)

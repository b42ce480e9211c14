"""Where the robot was at each frame, kept relative to the map so that it moves with it."""

import functools
from array import array
from collections import defaultdict

import numpy as np
from scipy.spatial import KDTree

from lingodroids.geometry import Floats, Pose
from lingodroids.mapping.experience_map import ExperienceMap

NEW = -1
COLUMNS = 5


class Trace:
    def __init__(self, chart: ExperienceMap) -> None:
        self._chart = chart
        self._rows = array("d")  # for each frame: the time, the anchor and the offset
        self._known = array("q")  # for each frame: the experience that it recognised, or NEW
        self._first_frames: dict[int, int] = {}  # by experience

    def __len__(self) -> int:
        return len(self._rows) // COLUMNS

    def begin_frame(self) -> None:
        """A robot that has hardly moved is still at the place that it recognised."""
        self._known.append(self._known[-1] if self._known else NEW)

    def end_frame(self, time: float, anchor: int, offset: Pose) -> None:
        self._rows.extend((time, anchor, *offset))

    def learn(self, experience: int) -> None:
        self._first_frames[experience] = len(self)

    def recognise(self, frame: int, experience: int | None) -> None:
        self._known[frame] = NEW if experience is None else experience

    def rows(self, first: int = 0) -> Floats:
        return np.array(self._rows[first * COLUMNS :]).reshape(-1, COLUMNS)

    def extend(self, rows: Floats) -> None:
        """The frames of an earlier life on this map."""
        self._rows.extend(rows.ravel().tolist())
        self._known.extend([NEW] * len(rows))

    def last_pose(self) -> Pose | None:
        return self.trajectory(len(self) - 1)[0][1] if self._rows else None

    def trajectory(self, first: int = 0) -> list[tuple[float, Pose]]:
        rows, anchors = self.rows(first).tolist(), functools.cache(self._chart.pose)
        return [(time, anchors(int(at)).then(Pose(*offset))) for time, at, *offset in rows]

    def revisits(self, by_pose: bool) -> dict[int, int]:
        """For each frame at a known experience, a frame of the first visit there.

        That is the frame that was remembered, or `by_pose` the nearest on the map.
        """
        points = np.array([pose.point for _, pose in self.trajectory()])
        departures = np.append(np.flatnonzero(np.diff(self._rows[1::COLUMNS])) + 1, len(self))
        visits = defaultdict(list)
        for frame, experience in enumerate(self._known):
            if experience in self._first_frames:
                visits[self._first_frames[experience]].append(frame)
        earlier: dict[int, int] = {}
        for first, frames in visits.items():
            end = min(departures[departures.searchsorted(first, "right")], frames[0])
            nearest = (
                first
                + KDTree(points[first : end if by_pose else first + 1]).query(points[frames])[1]
            )
            earlier |= dict(zip(frames, nearest.tolist(), strict=True))
        return dict(sorted(earlier.items()))

"""Odometry on a clock of its own, read off at the times of the frames."""

from collections.abc import Iterable, Iterator

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats, Pose, wrap
from lingodroids.mapping.recordings.observation import Observation, Reporter

SLACK_S = 1.0  # sensors never start and stop quite together
OTHER_CLOCK_S = 60.0


def dead_reckon(times: Floats, speeds: Floats, turn_rates: Floats) -> Floats:
    """Poses from velocities. As in OpenRatSLAM, each holds for the interval that it ends."""
    intervals = np.diff(times, prepend=times[0])
    distances, turns = speeds * intervals, turn_rates * intervals
    headings = np.cumsum(turns)
    courses = headings - turns / 2
    x, y = np.cumsum(distances * np.cos(courses)), np.cumsum(distances * np.sin(courses))
    return np.column_stack([x, y, headings])


class Track:
    def __init__(self, source: str, times: Floats, poses: Floats) -> None:
        order = np.argsort(times, kind="stable")
        self._source = source
        self._times, self._poses = times[order], poses[order]
        self._poses[:, 2] = np.unwrap(self._poses[:, 2])
        self.start, self.end = float(self._times[0]), float(self._times[-1])

    def at(self, time: float) -> Pose:
        after = int(np.searchsorted(self._times, time))
        around = slice(max(after - 1, 0), after + 1)
        x, y, heading = (
            float(np.interp(time, self._times[around], values)) for values in self._poses[around].T
        )
        return Pose(x, y, wrap(heading))

    def accompany(self, frames: Iterable[Observation], reporter: Reporter) -> Iterator[Observation]:
        was_covered = True
        for number, frame in enumerate(frames):
            covered = self.start - SLACK_S <= frame.time <= self.end + SLACK_S
            if was_covered and not covered:
                gap = (
                    f"{self._source} runs from {self.start:.3f} to {self.end:.3f} s, "
                    f"but frame {number} is at {frame.time:.3f} s."
                )
                if number == 0 and not self.start - OTHER_CLOCK_S < frame.time < self.end:
                    raise UserError(f"{gap} Put them on one clock, or add --no-odometry.")
                reporter.note(f"{gap} The robot is taken to stand still outside that span.")
            was_covered = covered
            yield frame._replace(odometry=self.at(frame.time))


def in_seconds(times: Floats) -> Floats:
    """Unix times, whose size shows whether they count seconds or thousandths of some order."""
    size = float(np.abs(times).max())
    return times / next((unit for unit in (1, 1e3, 1e6) if size < 1e11 * unit), 1e9)

"""Our own runs: what a robot's mapper was given, kept in the robot's log."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from mcap.reader import SeekingReader

from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.geometry import Floats, Pose
from lingodroids.mapping.recordings.observation import Grey, Observation, Reporter
from lingodroids.mapping.recordings.pictures import decode
from lingodroids.runlog import LOG, NANOSECONDS, read_log, robot_folders

COORDINATE = np.dtype("<f8")


class RecordedFrame(Message, frozen=True):
    """One camera frame, with the odometry and the scan that the mapper got with it."""

    time: float
    odometry: Pose
    png: bytes
    scan: bytes | None

    @classmethod
    def of(cls, time: float, odometry: Pose, image: Grey, scan: Floats | None) -> Self:
        points = None if scan is None else scan.astype(COORDINATE).tobytes()
        x, y, heading = map(float, odometry)
        return cls(
            float(time), Pose(x, y, heading), cv2.imencode(".png", image)[1].tobytes(), points
        )

    def observation(self) -> Observation:
        scan = (
            None
            if self.scan is None
            else np.frombuffer(self.scan, COORDINATE).reshape(-1, 2).copy()
        )
        return Observation(self.time, self.odometry, decode(self.png), scan)


def find_log(folder: Path) -> Path | None:
    """The log in a robot's folder, or in the folder of a run with one robot."""
    robots = robot_folders(folder)
    if len(robots) > 1:
        raise UserError(f"{folder} holds several robots. Give {' or '.join(map(str, robots))}.")
    return robots[0] / LOG if robots else None


def read_run(path: Path, reporter: Reporter) -> Iterator[Observation]:
    end = _end_time(path)
    frames = 0
    try:
        for time, record in read_log(path, [RecordedFrame]):
            assert isinstance(record, RecordedFrame)
            reporter.advance(time / (end or math.inf))
            yield record.observation()
            frames += 1
    except UserError as error:
        if not frames:
            raise
        raise UserError(f"At frame {frames}: {error}") from error
    except ValueError as error:
        raise UserError(f"{path}, frame {frames}: {error}. Restore it from a copy.") from error
    if not frames:
        raise UserError(
            f"{path} holds no camera frames, so there is nothing to map. "
            "Run `lingodroids sim` with --record, and give a robot's folder."
        )
    if end is None:
        raise UserError(f"{path}, frame {frames}: the log is cut short. Let the run finish.")


def _end_time(path: Path) -> float | None:
    """When the log was closed, or None if it never was."""
    with path.open("rb") as file:
        try:
            summary = SeekingReader(file).get_summary()
        except Exception:  # whatever bytes end a cut log are taken for a footer
            return None
    return (
        summary.statistics.message_end_time / NANOSECONDS
        if summary and summary.statistics
        else None
    )

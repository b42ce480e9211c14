"""CARMEN logs, laid out as CARMEN's readlog.c reads them. Each scan carries its own odometry."""

import gzip
import io
import itertools
import math
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats, Pose, wrap
from lingodroids.mapping.recordings.observation import (
    MAX_COORDINATE,
    Observation,
    Reporter,
    returns,
)

MAX_BYTES = 10_000_000_000
MAX_LINE = 1_000_000
NO_RETURN = 80.0  # a SICK reports a miss as 81.83 to 81.91, just under its stated maximum
TRAILER = 3  # ipc_timestamp, ipc_hostname and logger_timestamp end every message
ODOM_FIELDS = 7 + TRAILER
# Degrees between beams. With an even count, the logger dropped the last beam.
SICK_STEPS = {180: 1.0, 181: 1.0, 360: 0.5, 361: 0.5, 400: 0.25, 401: 0.25}
MOUNT = (
    "robot_frontlaser_offset",
    "robot_frontlaser_side_offset",
    "robot_frontlaser_angular_offset",
)
MAX_RANGE, RESOLUTION = "robot_front_laser_max", "laser_front_laser_resolution"


class _Scan(NamedTuple):
    kind: str
    time: float
    robot: Pose
    mount: Pose
    ranges: Floats
    points: Floats

    def repeats(self, other: _Scan) -> bool:
        """The logger can write one scan in both the old format and the new."""
        same = self.time == other.time or np.array_equal(self.ranges, other.ranges)
        return same and self.kind != other.kind


def read_carmen(path: Path, reporter: Reporter) -> Iterator[Observation]:
    parameters: dict[str, float] = {}
    mounts: dict[str, Pose] = {}
    last: _Scan | None = None
    for number, line in _lines(path, reporter):
        try:
            scan = _parse(line, parameters)
        except (ValueError, IndexError) as error:
            problem = "it is cut short" if isinstance(error, IndexError) else error
            raise UserError(
                f"{path}, line {number}: {problem}. Correct or delete that line."
            ) from error
        if scan and not (last and scan.repeats(last)):
            last = scan
            # Tools that correct a log move its laser poses, so only the first shows the mount.
            mount = mounts.setdefault(scan.kind, scan.mount)
            yield Observation(scan.time, scan.robot, scan=mount.carry(scan.points))
    if last is None:
        raise UserError(
            f"{path} has no FLASER or ROBOTLASER1 line, so there is nothing to map. "
            "Give a CARMEN log with scans, a video, a folder of images, a ROS bag or a run."
        )


def _lines(path: Path, reporter: Reporter) -> Iterator[tuple[int, str]]:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise UserError(
            f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB. "
            "Split it, and map the later parts with --from."
        )
    with path.open("rb") as raw:
        data = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
        text = io.TextIOWrapper(data, encoding="utf-8-sig", errors="replace")
        for number in itertools.count(1):
            try:
                line = text.readline(MAX_LINE + 1)
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise UserError(
                    f"{path}, line {number}: the gzip data is cut short or damaged ({error}). "
                    "Restore it from a copy."
                ) from error
            if not line:
                return
            if "\0" in line:
                raise UserError(
                    f"{path}, line {number}: this is not UTF-8 text. Give a CARMEN log as "
                    "plain text or .gz, or a video or ROS bag with its usual ending."
                )
            if len(line) > MAX_LINE:
                raise UserError(
                    f"{path}, line {number}: it is over the limit of {MAX_LINE:,} characters. "
                    "Give a CARMEN log, which has a message a line."
                )
            if size:  # a pipe has none
                reporter.advance(raw.tell() / size)
            yield number, line


def _parse(line: str, parameters: dict[str, float]) -> _Scan | None:
    fields = line.partition("#")[0].split()
    kind = fields[0].upper() if fields else ""
    if kind == "FLASER":
        return _old_scan(fields, parameters)
    if kind == "ROBOTLASER1":
        return _new_scan(fields)
    if kind == "PARAM" and (name := fields[1].lower()) in (*MOUNT, MAX_RANGE, RESOLUTION):
        [parameters[name]] = _measures(fields, 2, 1)
    elif kind and not line.endswith("\n") and len(fields) < (ODOM_FIELDS if kind == "ODOM" else 2):
        raise IndexError
    return None


def _old_scan(fields: list[str], parameters: dict[str, float]) -> _Scan:
    """FLASER n ranges... laser_pose robot_pose"""
    ranges, end = _counted(fields, 1)
    time = _time(fields, end + 6)
    beams = len(ranges)
    step = SICK_STEPS.get(beams) or parameters.get(RESOLUTION) or 180 / max(beams - 1, 1)
    start = -step * (beams // 2 if beams in SICK_STEPS else (beams - 1) / 2)
    farthest = min(parameters.get(MAX_RANGE) or NO_RETURN, NO_RETURN)
    points = returns(ranges, math.radians(start), math.radians(step), 0, farthest)
    mount = Pose(*(parameters.get(name, 0.0) for name in MOUNT))
    return _Scan("FLASER", time, _pose(fields, end + 3), mount, ranges, points)


def _new_scan(fields: list[str]) -> _Scan:
    """ROBOTLASER1 type start fov step max accuracy mode n ranges... m remissions... poses..."""
    start, _, step, maximum, accuracy = _measures(fields, 2, 5)
    ranges, end = _counted(fields, 8)
    _, end = _counted(fields, end)
    time = _time(fields, end + 11, end + 10)  # early logs have no turn_axis
    laser, robot = _pose(fields, end), _pose(fields, end + 3)
    points = returns(ranges, start, step, 0, min(maximum - accuracy, NO_RETURN))
    return _Scan("ROBOTLASER1", time, robot, robot.to(laser), ranges, points)


def _counted(fields: list[str], at: int) -> tuple[Floats, int]:
    """The readings that follow a count, and the index after them."""
    if not fields[at].isdecimal():
        raise ValueError(f"{fields[at][:20]!r} stands where a count of readings belongs")
    end = at + 1 + int(fields[at])
    if end >= len(fields):
        raise IndexError
    return np.array(fields[at + 1 : end], float), end


def _time(fields: list[str], *lengths: int) -> float:
    """The time of capture, from a message whose body has one of these lengths."""
    body = len(fields) - TRAILER
    if body < min(lengths):
        raise IndexError
    if body not in lengths:
        raise ValueError(f"it has {len(fields)} fields, where {lengths[0] + TRAILER} belong")
    float(fields[-1])  # a host's name here means that the last field is lost
    return _measures(fields, body, 1, limit=math.inf)[0]


def _pose(fields: list[str], at: int) -> Pose:
    x, y, heading = _measures(fields, at, 3)
    return Pose(x, y, wrap(heading))


def _measures(fields: list[str], at: int, count: int, limit: float = MAX_COORDINATE) -> list[float]:
    values = [float(fields[index]) for index in range(at, at + count)]
    for value in values:
        if not abs(value) < limit:
            raise ValueError(f"{value} is not a possible measurement")
    return values

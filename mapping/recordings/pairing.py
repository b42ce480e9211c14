"""Which row of an odometry file belongs to which picture."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PureWindowsPath

from lingodroids.errors import UserError
from lingodroids.geometry import Pose, wrap
from lingodroids.mapping.recordings.observation import Observation, Reporter
from lingodroids.mapping.recordings.odometry_csv import Table
from lingodroids.mapping.recordings.track import Track


def in_order_of(files: Sequence[Path], table: Table) -> Table:
    """A row for each file, where the table names its images."""
    if table.images is None:
        return table
    # A Windows path may use either slash.
    rows = {folded(PureWindowsPath(name).name): row for row, name in enumerate(table.images)}
    order = []
    for file in files:
        row = rows.get(folded(file.name), rows.get(folded(file.stem)))
        if row is None:
            raise UserError(f"{table.path} has no row for {file.name}. Add one, or move the image.")
        order.append(row)
    times = None if table.times is None else table.times[order]
    return Table(table.path, table.poses[order], times)


def folded(name: str) -> str:
    """macOS spells an accented letter in a file's name as two characters."""
    return unicodedata.normalize("NFC", name).casefold()


def with_odometry(
    frames: Iterable[Observation], count: int, timed: bool, table: Table, reporter: Reporter
) -> Iterator[Observation]:
    """Row by row where the counts agree, or else by time, if the frames are truly `timed`."""
    if len(table.poses) == count:
        reporter.note(f"Odometry from {table.path}, a row for each frame.")
        return _row_by_row(frames, table)
    if timed and table.times is not None:
        reporter.note(f"Odometry from {table.path}, matched by time.")
        track = Track(str(table.path), table.times, table.poses)
        return track.accompany(_starting_at(track.start, frames), reporter)
    cure = "a time column" if table.times is None else "the frame rate with --fps"
    raise UserError(
        f"{table.path} has {len(table.poses)} rows for {count} frames. "
        f"Give a row for each frame, or {cure}."
    )


def _row_by_row(frames: Iterable[Observation], table: Table) -> Iterator[Observation]:
    for row, frame in enumerate(frames):
        if row == len(table.poses):
            raise UserError(f"{table.path} has no row for frame {row}. Add the missing rows.")
        x, y, heading = table.poses[row].tolist()
        time = frame.time if table.times is None else float(table.times[row])
        yield frame._replace(time=time, odometry=Pose(x, y, wrap(heading)))


def _starting_at(start: float, frames: Iterable[Observation]) -> Iterator[Observation]:
    """Frames that count their time from 0 are taken to start with the odometry."""
    shift = 0.0
    for number, frame in enumerate(frames):
        if number == 0 and frame.time == 0:
            shift = start
        yield frame._replace(time=frame.time + shift)

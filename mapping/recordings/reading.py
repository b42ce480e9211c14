"""Picks the reader for a recording."""

import math
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from lingodroids.errors import UserError
from lingodroids.mapping.recordings import image_folder, video
from lingodroids.mapping.recordings.carmen import read_carmen
from lingodroids.mapping.recordings.observation import Observation, Reporter
from lingodroids.mapping.recordings.ros_topics import NONE, Topics
from lingodroids.mapping.recordings.runs import find_log, read_run

ANY_TOPICS, SILENT = Topics(), Reporter()


def read_recording(
    path: Path | str,
    *,
    odometry: Path | str | None = None,
    no_odometry: bool = False,
    fps: float | None = None,
    topics: Topics = ANY_TOPICS,
    reporter: Reporter = SILENT,
) -> Iterator[Observation]:
    """At least one frame, in the recording's order. A `UserError` follows the last good one."""
    if no_odometry and (odometry or topics.odometry):
        raise UserError("--no-odometry contradicts the odometry that was given. Leave one out.")
    if fps is not None and not 0 < fps < math.inf:
        raise UserError(f"--fps is {fps}. Give a number above 0.")
    table = Path(odometry) if odometry else None
    try:
        for frame in _read(Path(path), table, no_odometry, fps, topics, reporter):
            yield frame._replace(odometry=None) if no_odometry else frame
    except OSError as error:
        problem = f"Cannot read {error.filename or path}: {error.strerror}"
        raise UserError(f"{problem}. Check the path.") from error


def _read(
    path: Path,
    table: Path | None,
    no_odometry: bool,
    fps: float | None,
    topics: Topics,
    reporter: Reporter,
) -> Iterator[Observation]:
    path.stat()
    bag = _find_bag(path)
    if any(topics) and not bag:
        raise UserError(f"{path} is not a ROS bag, so it has no topics. Leave out that option.")
    if path.is_dir() and not bag:
        path = find_log(path) or path
        if path.is_dir():
            table = None if no_odometry else table or image_folder.find_odometry(path)
            return image_folder.read_image_folder(path, table, fps, reporter)
    suffix = path.suffix.lower()
    if suffix in video.SUFFIXES:
        return video.read_video(path, table, fps, reporter)
    if suffix in image_folder.SUFFIXES:
        raise UserError(f"{path} is one image. Give the folder that holds them all.")
    if table or fps:
        option = "--odometry" if table else "--fps"
        raise UserError(f"{option} is for videos and images, and {path} is neither. Leave it out.")
    if bag:
        return _read_bag(bag, topics._replace(odometry=NONE) if no_odometry else topics, reporter)
    return read_run(path, reporter) if suffix == ".mcap" else read_carmen(path, reporter)


def _find_bag(path: Path) -> Path | None:
    if not path.is_dir():
        return path if _is_bag_file(path) else None
    files = sorted(file for file in path.iterdir() if file.suffix == ".zstd" or _is_bag_file(file))
    if files and (path / "metadata.yaml").is_file():
        return path
    if len(files) > 1:
        raise UserError(f"{path} holds several bag files. Give one, such as {files[0]}.")
    return files[0] if files else None  # a ROS 2 recorder that was killed leaves no metadata


def _is_bag_file(path: Path) -> bool:
    if path.suffix == ".mcap":
        with path.open("rb") as file:
            return b"ros2" in file.read(32)  # the profile, which is the header's first field
    return path.suffix in (".bag", ".db3")


def _read_bag(path: Path, topics: Topics, reporter: Reporter) -> Iterator[Observation]:
    if find_spec("rosbags") is None:
        raise UserError(f"{path} is a ROS bag. Install the extra: pip install 'lingodroids[ros]'")
    from lingodroids.mapping.recordings.bags import read_bag

    return read_bag(path, topics, reporter)

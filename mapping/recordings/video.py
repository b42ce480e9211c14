"""Video files, through OpenCV's FFmpeg."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from lingodroids.errors import UserError
from lingodroids.mapping.recordings.observation import Observation, Reporter
from lingodroids.mapping.recordings.odometry_csv import read_odometry
from lingodroids.mapping.recordings.pairing import with_odometry

SUFFIXES = {
    *(".3gp", ".avi", ".flv", ".h264", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4"),
    *(".mpeg", ".mpg", ".mts", ".ogv", ".ts", ".webm", ".wmv"),
}
SLACK_S = 0.25  # some containers state only a duration, from which the count is estimated
RETRIES = 1000  # frames to look past one that cannot be read
MATROSKA_SEGMENT = b"\x18\x53\x80\x67\x01"  # its id, and the start of an 8-byte length


def read_video(
    path: Path, odometry: Path | None, fps: float | None, reporter: Reporter
) -> Iterator[Observation]:
    video = _open(path)
    count = max(round(video.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
    frames = _frames(path, video, count, reporter)
    if fps:
        frames = (frame._replace(time=number / fps) for number, frame in enumerate(frames))
    if odometry is None or not video.isOpened():
        return frames
    table = read_odometry(odometry)
    if len(table.poses) != count:
        count = sum(iter(_open(path).grab, False))  # the stated count may be an estimate
    return with_odometry(frames, count, True, table, reporter)


def _open(path: Path) -> cv2.VideoCapture:
    # FFmpeg would read a relative name with a colon in it as an address.
    return cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)


def _frames(
    path: Path, video: cv2.VideoCapture, count: int, reporter: Reporter
) -> Iterator[Observation]:
    period = 1 / (video.get(cv2.CAP_PROP_FPS) or 25)
    number, time = 0, -period
    while (picture := video.read()[1]) is not None:
        stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        time = stamp if stamp > time else time + period  # a bare stream has no stamps
        number += 1
        reporter.advance(number / count if count else 0)
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        yield Observation(time, image=np.asarray(grey, np.uint8))
    if number == 0:
        raise UserError(
            f"{path}, frame 0: the video is empty, cut short or in an unknown format. "
            "Restore it from a copy, or convert it to MP4."
        )
    short = number < count and (count - 1) * period - time > SLACK_S
    if any(video.grab() for _ in range(RETRIES)) or (short and not _is_whole(path)):
        raise UserError(
            f"{path}, frame {number}: the video is cut short or damaged. Restore it from a copy."
        )


def _is_whole(path: Path) -> bool:
    """A trimmed MP4 counts frames that it hides, and a Matroska file's sound may outlast them."""
    with path.open("rb") as file:
        head, end = file.read(100), 0
        before, segment, after = head.partition(MATROSKA_SEGMENT)
        if segment:
            end = len(before + segment) + 7 + int.from_bytes(after[:7])
        elif head[4:8] == b"ftyp":  # MP4 is a row of boxes, each headed by its length
            while end < path.stat().st_size:
                file.seek(end)
                length, _, long_length = (int.from_bytes(file.read(size)) for size in (4, 4, 8))
                if length == 0:
                    return False
                end += max(long_length if length == 1 else length, 8)
    return end == path.stat().st_size

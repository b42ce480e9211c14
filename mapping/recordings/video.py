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
SLACK_S = 0.25  # some containers state only a duration, which the sound can lengthen


def read_video(
    path: Path, odometry: Path | None, fps: float | None, reporter: Reporter
) -> Iterator[Observation]:
    # FFmpeg would read a relative name with a colon in it as an address.
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        count = max(round(video.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        frames = _frames(path, video, count, reporter)
        if fps:
            frames = (frame._replace(time=number / fps) for number, frame in enumerate(frames))
        if odometry and video.isOpened():
            frames = with_odometry(frames, count, True, read_odometry(odometry), reporter)
        yield from frames
    finally:
        video.release()


def _frames(
    path: Path, video: cv2.VideoCapture, count: int, reporter: Reporter
) -> Iterator[Observation]:
    period = 1 / (video.get(cv2.CAP_PROP_FPS) or 25)
    number, time = 0, -period
    while (picture := video.read()[1]) is not None:
        stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        number, time = (
            number + 1,
            stamp if stamp > time else time + period,
        )  # a bare stream has none
        reporter.advance(number / count if count else 0)
        yield Observation(
            time, image=np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)
        )
    if number == 0:
        raise UserError(
            f"{path}, frame 0: the video is empty, cut short or in an unknown format. "
            "Restore it from a copy, or convert it to MP4."
        )
    if number < count and (count - 1) * period - time > SLACK_S:
        raise UserError(
            f"{path}, frame {number} of {count}: the video is cut short or damaged. "
            "Restore it from a copy."
        )

"""A camera through OpenCV, which never holds up its caller and reopens after a fault."""

import math
import os
import threading
import time
from collections import deque
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from lingodroids.mapping.senses.contrast import Image
from lingodroids.onboard.mirror import MirrorSettings, unwrap
from lingodroids.onboard.steps import Frame

PERIOD_S = 0.2
PATIENCE_S = 3.0  # for a picture that differs from the last
REOPEN_S = 0.5
BREATH_S = 0.005  # a file, unlike a camera, never makes its reader wait


class Camera:
    """The source is a device's path or number, or any URL or file that OpenCV reads."""

    def __init__(self, source: str, mirror: MirrorSettings) -> None:
        self.picture: Image | None = None  # the last one, before unwrapping
        self._source = source
        self._mirror = mirror
        self._newest: deque[Frame] = deque(maxlen=1)
        self._taken = -math.inf
        self._fault = ""
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_open, daemon=True)

    def __enter__(self) -> Self:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # `problem` says it once
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closing.set()
        self._thread.join(PATIENCE_S)

    @property
    def problem(self) -> str:
        """The cause and the cure, while no frames come."""
        if time.monotonic() - self._taken < PATIENCE_S:
            return ""
        return f"The camera {self._source} {self._fault or 'gives no picture. Replug it.'}"

    def read(self) -> Frame | None:
        """The newest panorama, once."""
        return self._newest.pop() if self._newest else None

    def wait_for(self, count: int) -> list[Frame]:
        """This many frames, or those that came before it ran out of patience."""
        frames: list[Frame] = []
        deadline = time.monotonic() + 2 * PATIENCE_S  # opening is slow
        while len(frames) < count and time.monotonic() < deadline:
            time.sleep(PERIOD_S / 4)
            if frame := self.read():
                frames.append(frame)
                deadline = frame.time + PATIENCE_S
        return frames

    def _keep_open(self) -> None:
        while not self._closing.is_set():
            capture = cv2.VideoCapture(self._device())
            if capture.isOpened():
                self._fault = ""
                self._watch(capture)
            else:
                self._fault = _why_shut(self._source)
            capture.release()
            self._closing.wait(REOPEN_S)

    def _device(self) -> int | str:
        return int(self._source) if self._source.isdecimal() else self._source

    def _watch(self, capture: cv2.VideoCapture) -> None:
        """Grab every picture, so that none grows old in a queue, but decode only those due."""
        opened = time.monotonic()
        while not self._closing.wait(BREATH_S) and capture.grab():
            now = time.monotonic()
            if now - self._taken < PERIOD_S:
                continue
            decoded, colour = capture.retrieve()
            if not decoded:
                return
            grey = colour if colour.ndim == 2 else cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
            if self.picture is None or not np.array_equal(grey, self.picture):
                self.picture, self._taken, self._fault = np.asarray(grey, np.uint8), now, ""
                self._newest.append(Frame(now, unwrap(self.picture, self._mirror)))
                continue
            self._fault = "repeats one picture. Uncover it, or replug it."
            if now - max(opened, self._taken) > PATIENCE_S:
                return


def _why_shut(source: str) -> str:
    if source.startswith("/") and not Path(source).exists():
        return "does not exist. Plug it in, or look for its name in /dev/v4l/by-id."
    if source.startswith("/") and not os.access(source, os.R_OK):
        return "is closed to this user. Run `sudo usermod -aG video $USER` and log in again."
    return "cannot be opened. Check that name, and stop any other program that uses it."

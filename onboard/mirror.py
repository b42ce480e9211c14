"""Unwraps the ring that a camera sees in a 360° mirror into a panorama."""

import functools
import math
from typing import Annotated

import cv2
import msgspec
import numpy as np

from lingodroids.geometry import Floats
from lingodroids.mapping.senses.contrast import Image
from lingodroids.settings import Fraction, Settings

PANORAMA = (180, 32)  # columns and rows
DETAILED = (900, 160)  # sampled at this size first, so that fine patterns do not alias
PANORAMA_SHAPE = 3  # a picture this many times as wide as high is unwrapped already


class MirrorSettings(Settings, frozen=True):
    """The defaults suit a camera that looks up at a mirror which fills its picture."""

    centre_x: Fraction = 0.5  # of the picture's width
    centre_y: Fraction = 0.5  # of its height, from the top
    inner_radius: Fraction = 0.12  # of its height
    outer_radius: Fraction = 0.48
    ahead_deg: Annotated[float, msgspec.Meta(ge=-360, le=360)] = 0.0  # clockwise from its top
    mirrored: bool = False  # swaps left and right
    upside_down: bool = False  # the ceiling is at the centre

    def __post_init__(self) -> None:
        if self.inner_radius >= self.outer_radius:
            raise ValueError("Expected `inner_radius` to be less than `outer_radius`")


def unwrap(picture: Image, mirror: MirrorSettings, size: tuple[int, int] = PANORAMA) -> Image:
    """Ahead is in the middle, and left on the left."""
    height, width = picture.shape
    if width < PANORAMA_SHAPE * height:
        x, y = _ring(mirror, width, height)
        picture = np.asarray(cv2.remap(picture, x, y, cv2.INTER_LINEAR), np.uint8)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


@functools.lru_cache(maxsize=1)
def _ring(mirror: MirrorSettings, width: int, height: int) -> tuple[Floats, Floats]:
    """Where each pixel of the detailed panorama lies in the picture."""
    across, down = ((np.arange(count, dtype=np.float32) + 0.5) / count for count in DETAILED)
    # Seen from below, the robot's left is clockwise.
    bearings = (0.5 - across) * (-math.tau if mirror.mirrored else math.tau)
    angles = bearings + math.radians(mirror.ahead_deg)
    outwards = down if mirror.upside_down else 1 - down
    radii = height * (mirror.inner_radius + outwards * (mirror.outer_radius - mirror.inner_radius))
    x = mirror.centre_x * width - 0.5 + np.outer(radii, np.sin(angles))
    y = mirror.centre_y * height - 0.5 - np.outer(radii, np.cos(angles))
    return x, y

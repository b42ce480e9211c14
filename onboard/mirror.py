"""Unwraps the ring that a camera sees in a 360° mirror into a panorama."""

import functools
import math
from typing import Annotated

import cv2
import msgspec
import numpy as np

from lingodroids.geometry import Floats
from lingodroids.mapping.perception import PANORAMIC_ASPECT
from lingodroids.mapping.senses.contrast import Image
from lingodroids.settings import Fraction, Settings

PANORAMA = (180, 32)  # columns and rows
DETAILED = (900, 160)  # sampled at this size first, so that fine patterns do not alias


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


def is_unwrapped(picture: Image) -> bool:
    return bool(picture.shape[1] >= PANORAMIC_ASPECT * picture.shape[0])


def unwrap(picture: Image, mirror: MirrorSettings, size: tuple[int, int] = PANORAMA) -> Image:
    """Ahead is in the middle, and left on the left."""
    if not is_unwrapped(picture):
        x, y = _ring(mirror, *picture.shape)
        picture = np.asarray(cv2.remap(picture, x, y, cv2.INTER_LINEAR), np.uint8)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


@functools.lru_cache(maxsize=1)
def _ring(mirror: MirrorSettings, height: int, width: int) -> tuple[Floats, Floats]:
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

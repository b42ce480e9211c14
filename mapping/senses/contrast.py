"""Small pictures of local contrast, which change little with the light."""

import functools
import math

import cv2
import numpy as np
from numpy.typing import NDArray

from lingodroids.geometry import Floats, Ints
from lingodroids.kernels import pixel_kernel

Image = NDArray[np.uint8]  # grey, as people see it: ahead in the middle, and left on the left

SURROUND = 15  # pixels
_BRIGHTNESS = np.log(np.arange(256, dtype=np.float32) + 20)
_TAPS = (np.pad(np.full(3, 1 / 3), SURROUND // 2 - 1) - 1 / SURROUND).astype(np.float32)


def contrast(image: Image, size: tuple[int, int], wraps: bool) -> Floats:
    """Of unit norm, with its columns counter-clockwise."""
    small = np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)
    return _detail(small.take(_padded(size[0], wraps), axis=1))


@functools.cache
def _padded(columns: int, wraps: bool) -> Ints:
    return np.pad(np.arange(columns)[::-1], SURROUND // 2, "wrap" if wraps else "symmetric")


@pixel_kernel
def _detail(padded: Image) -> Floats:
    """How much brighter each pixel and its two neighbours are than the row around them."""
    detail = np.zeros((len(padded), padded.shape[1] - SURROUND + 1), np.float32)
    brightness, energy = np.empty(padded.shape[1], np.float32), np.float32(0)
    for row, line in enumerate(detail):
        for column in range(len(brightness)):  # from its first, so that a blank row gives just 0
            brightness[column] = _BRIGHTNESS[padded[row, column]] - _BRIGHTNESS[padded[row, 0]]
        for column in range(len(line)):
            total = np.float32(0)
            for tap in range(SURROUND):
                total += _TAPS[tap] * brightness[column + tap]
            # So that one bright window cannot outvote the rest
            line[column] = total / (abs(total) + np.float32(0.15))
            energy += line[column] * line[column]
    detail *= np.float32(1 / max(math.sqrt(energy), 1e-3))
    return detail

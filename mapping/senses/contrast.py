"""Small pictures of local contrast, which change little with the light."""

import cv2
import numpy as np
from numpy.typing import NDArray

from lingodroids.geometry import Floats

Image = NDArray[np.uint8]  # grey, as people see it: ahead in the middle, and left on the left


def contrast(image: Image, size: tuple[int, int], wraps: bool) -> Floats:
    """Of unit norm, with its columns counter-clockwise."""
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)[:, ::-1]
    brightness = np.log(small.astype(np.float32) + 20)
    detail = blur(brightness, 3, 1, wraps) - blur(brightness, 15, 1, wraps)
    detail /= np.abs(detail) + 0.15  # so that one bright window cannot outvote the rest
    scaled: Floats = detail / max(float(np.linalg.norm(detail)), 1e-3)
    return scaled


def blur(image: Floats, width: int, height: int, wraps: bool = True) -> Floats:
    border = cv2.BORDER_WRAP if wraps else cv2.BORDER_REFLECT
    padded = cv2.copyMakeBorder(image, 0, 0, width, width, border)
    return np.asarray(cv2.blur(padded, (width, height)), np.float32)[:, width:-width]

"""Pictures of any depth and encoding, as the grey bytes that the mapper takes."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from lingodroids.mapping.recordings.observation import Grey


def decode(data: bytes | Grey) -> Grey:
    """From the bytes of a JPEG, PNG or other image file."""
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH)
    except cv2.error:  # no bytes at all, or a size past OpenCV's limit
        image = None
    if image is None:
        raise ValueError("the image is cut short, damaged or in an unknown format")
    return to_bytes(image)


def to_bytes(image: NDArray[Any]) -> Grey:
    """A deep camera seldom fills its range, so its brightest pixel becomes white."""
    if image.dtype == np.uint8:
        return image
    return np.asarray(cv2.convertScaleAbs(image, alpha=255 / (float(image.max()) or 1)), np.uint8)

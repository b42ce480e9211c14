"""How faces look: one long grey strip, on which each face has its own stretch."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from lingodroids.geometry import Floats
from lingodroids.seeds import stream
from lingodroids.sim.floor_plan import CEILING, Face

TEXEL = 0.05
ROWS = round(CEILING / TEXEL)
PAINT = 0.7  # every wall has the same paint


def paint(faces: Sequence[Face]) -> tuple[Floats, list[int]]:
    """The strip, indexed by distance along and then height, and where each face starts on it."""
    stretches = [_stretch(face, stream(index, "texture")) for index, face in enumerate(faces)]
    starts = np.cumsum([0] + [len(stretch) for stretch in stretches[:-1]]).tolist()
    return np.asarray(cv2.blur(np.concatenate(stretches), (2, 2)), np.float32), starts


def _stretch(face: Face, rng: np.random.Generator) -> Floats:
    length = math.dist(face.start, face.end)
    image = np.full((math.ceil(length / TEXEL) + 1, ROWS), PAINT, np.float32)

    def patch(along: float, width: float, bottom: float, top: float, shade: float) -> None:
        left, right, low, high = (round(x / TEXEL) for x in (along, along + width, bottom, top))
        image[left:right, low:high] = shade

    def scatter(widths: tuple[float, float], gap: float) -> list[tuple[float, float]]:
        spans, along = [], rng.uniform(0, gap)
        while along < length:
            spans.append((along, rng.uniform(*widths)))
            along += spans[-1][1] + rng.uniform(0, gap)
        return spans

    patch(0, length + TEXEL, 0, 0.1, 0.3)  # skirting
    match face.texture:
        case "posters":
            for along, width in scatter((0.4, 1.2), gap=1.6):
                bottom = rng.uniform(0.9, 1.4)
                patch(along, width, bottom, bottom + rng.uniform(0.5, 0.9), rng.uniform(0.1, 1))
                patch(along + 0.1, width / 2, bottom + 0.1, bottom + 0.4, rng.uniform(0.1, 1))
        case "windows":  # all alike, and evenly spaced
            for along in np.arange(0.5, length - 1.2, 2.0).tolist():
                patch(along, 1.2, 1.0, 2.1, 1.2)
        case "shelves":
            for bottom in np.arange(0.1, face.height, 0.35).tolist():
                for along, width in scatter((0.1, 0.5), gap=0.05):
                    patch(along, width, bottom, bottom + 0.3, rng.uniform(0.1, 0.8))
        case "desk":
            image[:] = 0.2
            patch(0, length + TEXEL, face.height - 0.1, face.height, 0.55)
            for along, width in scatter((0.3, 0.5), gap=1.0):
                patch(along, width, 0, face.height - 0.1, rng.uniform(0.3, 0.6))
        case "partition":
            image[:] = 0.45
            for along in np.arange(0, length, 1.2).tolist():
                patch(along, 0.05, 0, face.height, 0.25)
        case "door":  # all alike
            patch(0, length + TEXEL, 0, 2.1, 0.35)
            patch(0.3, 0.3, 1.3, 1.8, 0.8)
    return image

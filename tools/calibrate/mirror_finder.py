"""Finds a 360° mirror in a picture, by the edges that run most of the way round one centre."""

import itertools

import cv2
import numpy as np
from msgspec.structs import replace

from lingodroids.geometry import Floats
from lingodroids.mapping.senses.contrast import Image
from lingodroids.onboard.mirror import MirrorSettings

HEIGHTS = (60, 120, 240, 480)  # the search narrows as the picture sharpens
CANDIDATES, RAYS = 12, 64
SMALLEST_RIM, LARGEST_RIM = 0.28, 0.7  # radii, as shares of the height
SMALLEST_HUB, LARGEST_HUB, USUAL_HUB = 0.08, 0.65, 0.25  # as shares of the rim
CLEAR_EDGE, FAINTEST_EDGE = 6.0, 3.0  # times the usual slope; grey levels a pixel
MARGIN = 0.008  # of the height, to keep the edges themselves out of the panorama


def find_mirror(picture: Image, old: MirrorSettings) -> MirrorSettings | None:
    """The old settings with the centre and radii of this picture's mirror, if it has one."""
    aspect = picture.shape[1] / picture.shape[0]
    best, reach = [(0.5, 0.5)], HEIGHTS[0] // 4
    for height in HEIGHTS:
        width = round(aspect * height)
        small = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
        smooth = np.asarray(cv2.GaussianBlur(small.astype(np.float32), (0, 0), 0.8), np.float32)
        first_rim = round(SMALLEST_RIM * height)
        shifts = range(-reach, reach + 1)
        centres = {
            ((round(x * width) + across) / width, (round(y * height) + down) / height)
            for (x, y), across, down in itertools.product(best, shifts, shifts)
        }
        slopes = {centre: _slopes(smooth, *centre) for centre in centres}
        ranked = sorted((each[first_rim:].max(), centre) for centre, each in slopes.items())
        best, reach = [centre for _, centre in ranked[-CANDIDATES:]], 2

    x, y = best[-1]
    edges = slopes[x, y]
    rim = first_rim + int(edges[first_rim:].argmax())
    edges[edges < max(CLEAR_EDGE * float(np.median(edges[:rim])), FAINTEST_EDGE)] = 0
    first_hub = round(SMALLEST_HUB * rim)
    hubs = edges[first_hub : round(LARGEST_HUB * rim)]
    inner = (first_hub + int(hubs.argmax()) if hubs.any() else USUAL_HUB * rim) / height + MARGIN
    outer = min(rim / height - MARGIN, y, 1 - y, aspect * x, aspect * (1 - x))
    if not edges[rim] or inner >= outer:
        return None
    found = {"centre_x": x, "centre_y": y, "inner_radius": inner, "outer_radius": outer}
    return replace(old, **{key: round(value, 4) for key, value in found.items()})


def _slopes(picture: Floats, x: float, y: float) -> Floats:
    """At each radius in pixels, the outward change in brightness.

    It is a geometric mean, so that a faint edge all round beats a bright arc.
    """
    height, width = picture.shape
    radii = round(LARGEST_RIM * height)
    angles = np.linspace(0, 2 * np.pi, RAYS, endpoint=False, dtype=np.float32)
    steps = np.arange(radii + 1, dtype=np.float32) - 0.5
    across = x * width - 0.5 + np.outer(np.cos(angles), steps)
    down = y * height - 0.5 + np.outer(np.sin(angles), steps)
    inside = ((across >= 0) & (across < width) & (down >= 0) & (down < height))[:, 1:]
    rays = cv2.remap(picture, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    logs = np.log1p(np.abs(np.diff(rays, axis=1))) * inside
    slopes: Floats = np.expm1(logs.sum(axis=0) / np.maximum(inside.sum(axis=0), 0.8 * RAYS))
    return slopes

"""Finds a 360° mirror in a picture, by the edges that run most of the way round one centre."""

import itertools

import cv2
import numpy as np
from msgspec.structs import replace

from lingodroids.geometry import Floats
from lingodroids.mapping.senses.contrast import Image
from lingodroids.onboard.mirror import MirrorSettings

HEIGHTS = (60, 120, 240, 480)  # the search narrows as the picture sharpens
RAYS = 64
SMALLEST_RIM, LARGEST_RIM = 0.2, 0.7  # radii, as shares of the height
SMALLEST_HUB, LARGEST_HUB, USUAL_HUB = 0.08, 0.65, 0.25  # as shares of the rim
CLEAR_EDGE, FAINTEST_EDGE = 3.0, 1.0  # times the usual slope; grey levels a pixel
MARGIN = 0.008  # of the height, to keep the edges themselves out of the panorama


def find_mirror(picture: Image, old: MirrorSettings) -> MirrorSettings | None:
    """The old settings with the centre and radii of this picture's mirror, if it has one."""
    aspect = picture.shape[1] / picture.shape[0]
    x, y, reach = 0.5, 0.5, HEIGHTS[0] // 4
    for height in HEIGHTS:
        width = round(aspect * height)
        small = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
        smooth = np.asarray(cv2.GaussianBlur(small.astype(np.float32), (0, 0), 1), np.float32)
        first_rim = round(SMALLEST_RIM * height)
        nearby = itertools.product(range(-reach, reach + 1), repeat=2)
        centres = [(x + across / width, y + down / height) for across, down in nearby]
        slopes = {centre: _slopes(smooth, *centre) for centre in centres}
        _, (x, y) = max((each[first_rim:].max(), centre) for centre, each in slopes.items())
        reach = 3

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
    """At each radius in pixels, the outward change in brightness that half of the rays reach."""
    height, width = picture.shape
    radii = round(LARGEST_RIM * height)
    angles = np.linspace(0, 2 * np.pi, RAYS, endpoint=False, dtype=np.float32)
    steps = np.arange(radii + 1, dtype=np.float32) - 0.5
    across = x * width - 0.5 + np.outer(np.cos(angles), steps)
    down = y * height - 0.5 + np.outer(np.sin(angles), steps)
    rays = cv2.remap(picture, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    slopes: Floats = np.median(np.abs(np.diff(rays, axis=1)), axis=0)
    return slopes

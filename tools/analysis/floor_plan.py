"""A user's floor plan, and the search for where a run's maps lie on it."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from lingodroids.errors import UserError
from lingodroids.geometry import Floats, Point, Pose
from lingodroids.host.scene import Picture
from lingodroids.mapping.recordings.observation import Grey
from lingodroids.sim.floor_plan import MAX_EXTENT
from lingodroids.sim.world import read_floor_plan

MAX_PIXELS = 50_000_000
CELL_M, MAX_CELLS = 0.08, 600  # a larger plan is searched more coarsely
TURN_STEP_DEG = 2
TOO_NEAR_M = 0.22  # no wall can be this near to where a robot has driven
BESIDE_M = (0.35, 0.9)  # but one that explores a room leaves its walls about so far off
CROSSING_COST = 4.0  # of a wall cell under the track, as against the gain of one beside it


class Plan(NamedTuple):
    faces: Floats
    picture: Picture | None


def read_plan(path: Path, width_m: float | None) -> Plan:
    if path.suffix.lower() in (".map", ".toml"):
        if width_m is not None:
            raise UserError(f"{path} has a scale of its own. Leave out --plan-width.")
        faces = read_floor_plan(str(path)).faces(doors_open=False)
        return Plan(np.array([(*face.start, *face.end) for face in faces]), None)
    pixels = _read_picture(path)
    if width_m is None or not 1 <= width_m <= 2 * MAX_EXTENT:
        raise UserError(
            f"{path} has no scale. Give the whole picture's width with --plan-width, "
            f"in metres from 1 to {2 * MAX_EXTENT:g}."
        )
    rows, columns = pixels.shape
    return Plan(np.empty((0, 4)), Picture(pixels, width_m, width_m * rows / columns))


def fit(links: Floats, plan: Plan) -> Pose:
    """The turn and shift that keep a map's links off the walls, with most walls beside them."""
    solid, origin, cell = _walls(plan)
    outlines = solid - cv2.erode(solid, np.ones((3, 3), np.uint8))
    centre = links.reshape(-1, 2).mean(axis=0)
    radius = math.ceil((np.linalg.norm(links - centre, axis=2).max() + BESIDE_M[1]) / cell)
    if radius > 2 * max(solid.shape):
        raise UserError("The robots' maps are far larger than the floor plan. Check its scale.")
    best_score, best = -math.inf, Pose()
    for degrees in range(0, 360, TURN_STEP_DEG):
        turn = Pose(heading=math.radians(degrees))
        free = np.ones((2 * radius + 1,) * 2, np.uint8)
        _draw(free, turn.carry(links - centre) / cell + radius, 0)
        gaps = cv2.distanceTransform(free, cv2.DIST_L2, 5) * cell
        beside = (gaps > BESIDE_M[0]) & (gaps < BESIDE_M[1])
        gain, crossings = _overlap(outlines, beside), _overlap(solid, gaps < TOO_NEAR_M)
        _, score, _, spot = cv2.minMaxLoc(gain - CROSSING_COST * crossings)
        if score > best_score:
            x, y = np.add(origin, np.multiply(spot, cell)) - turn.carry(centre)
            best_score, best = score, Pose(float(x), float(y), turn.heading)
    return best


def _overlap(image: NDArray[Any], pattern: NDArray[np.bool_]) -> NDArray[np.float32]:
    kernel = pattern.astype(np.float32)
    return np.asarray(cv2.filter2D(image, cv2.CV_32F, kernel, borderType=cv2.BORDER_CONSTANT))


def _walls(plan: Plan) -> tuple[Grey, Point, float]:
    """A grid indexed by y and then x, the centre of its first cell, and a cell's side."""
    if picture := plan.picture:
        cell = max(CELL_M, max(picture.width_m, picture.height_m) / MAX_CELLS)
        size = [max(round(side / cell), 1) for side in (picture.width_m, picture.height_m)]
        dark = (picture.pixels[::-1] < 128).astype(np.float32)
        shares = cv2.resize(dark, size, interpolation=cv2.INTER_AREA)
        return (shares > 0.05).astype(np.uint8), (cell / 2, cell / 2), cell
    ends = plan.faces.reshape(-1, 2, 2)
    low, spans = ends.min(axis=(0, 1)), np.ptp(ends, axis=(0, 1))
    cell = max(CELL_M, float(spans.max()) / MAX_CELLS)
    walls = np.zeros((spans[::-1] / cell).astype(int) + 2, np.uint8)
    _draw(walls, (ends - low) / cell, 1)
    return walls, (low[0], low[1]), cell


def _draw(image: Grey, lines: Floats, value: int) -> None:
    cv2.polylines(image, list(np.rint(lines).astype(np.int32)), False, (value,))


def _read_picture(path: Path) -> Grey:
    """In grey, upright, and on white where it is transparent."""
    try:
        with Image.open(path) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Image.DecompressionBombError(f"over {MAX_PIXELS:,} pixels")
            image = ImageOps.exif_transpose(opened)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(
            f"Cannot read {path} as a floor plan ({error}). Give an ARIA .map file, or a PNG, "
            f"JPEG, TIFF or PGM picture of up to {MAX_PIXELS:,} pixels."
        ) from error
    if image.mode.startswith("I"):  # 16 bits, which converting would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = image.convert("RGBA")
    page = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("L")
    return np.asarray(page)

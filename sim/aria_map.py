"""ARIA `.map` files, read as floor plans."""

import itertools
import math
import re
from pathlib import Path

import cv2
import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats, Point, Pose
from lingodroids.seeds import stream
from lingodroids.settings import read_text
from lingodroids.sim.floor_plan import MAX_EXTENT, MAX_FACES, FloorPlan, Texture, Wall, rectangle

MAX_MAP_BYTES = 10_000_000
MIN_SPAN = 1.0
CELL = 0.05
START_KINDS = ("robothome", "dock", "goal")  # in order of preference
AREA_KINDS = ("forbiddenarea", "sim.boxobstacle")
SECTION = re.compile(r"(?:\w+_)?(lines|data)")  # a second scanner's sections have a prefix
FIELD = re.compile(r'"[^"]*"|\S+')
# A map says nothing of how its walls look.
DECOR: tuple[Texture, ...] = ("plain", "plain", "posters", "posters", "shelves")


def read_aria_map(path: Path) -> FloorPlan:
    lines, points, starts = _parse(path)
    everything = np.concatenate([lines.reshape(-1, 2), points])
    if not len(everything):
        raise UserError(f"{path} has no walls. Add rows under LINES or DATA.")
    if np.ptp(everything, axis=0).max() < MIN_SPAN:
        raise UserError(f"{path} is under {MIN_SPAN:g} m across. Give positions in millimetres.")
    low, high = everything.min(axis=0) - 2 * CELL, everything.max(axis=0) + 2 * CELL
    fence = np.array([low, (high[0], low[1]), high, (low[0], high[1]), low])
    scanned = _outlines(points, lines, low, high)
    if len(scanned) > MAX_FACES:
        raise UserError(f"{path} has over {MAX_FACES} scanned shapes. Crop or clean it.")
    decor = stream(0, "decor")
    walls = tuple(
        Wall([(x, y) for x, y in outline.tolist()], DECOR[decor.integers(len(DECOR))], 0.0)
        for outline in [*lines, *scanned, fence]
    )
    start = next((starts[kind] for kind in START_KINDS if kind in starts), None)
    return FloorPlan(start=start, walls=walls)


def _parse(path: Path) -> tuple[Floats, Floats, dict[str, Point]]:
    """The lines, the scanned points, and the first cairn of each kind that can be a start."""
    text = read_text(path, MAX_MAP_BYTES, errors="replace")  # labels come in any encoding
    numbered = enumerate(text.lower().split("\n"), start=1)
    rows = ((number, line.strip()) for number, line in numbered if line.strip())
    if not next(rows, (0, ""))[1].startswith("2d-map"):
        raise UserError(f"{path} is not an ARIA map: its first line must be 2D-Map, in UTF-8.")

    lines: list[list[float]] = []
    points: list[list[float]] = []
    starts: dict[str, Point] = {}
    section = ""
    for number, row in rows:
        try:
            if row.startswith("cairn:"):
                kind, *fields = FIELD.findall(row.removeprefix("cairn:")) or [""]
                lines += _barriers(kind, fields)
                for family in filter(kind.startswith, START_KINDS):  # as in GoalWithHeading
                    x, y = _metres(fields[:2], 2)
                    starts.setdefault(family, (x, y))
            elif heading := SECTION.fullmatch(row):
                section = heading[1]
            elif section == "lines":
                lines.append(_metres(row.split(), 4))
            elif section == "data":
                points.append(_metres(row.split(), 2))
            elif ":" not in row:
                raise ValueError("expected `Key: values`. Rows of numbers go under LINES or DATA")
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}.") from error
        if len(lines) > MAX_FACES:
            raise UserError(f"{path} has over {MAX_FACES} lines. Crop or simplify it.")
    return np.array(lines).reshape(-1, 2, 2), np.array(points).reshape(-1, 2), starts


def _barriers(kind: str, fields: list[str]) -> list[list[float]]:
    """The lines that a cairn adds. Its fields are x y heading "text" ICON "label" x1 y1 x2 y2."""
    if kind == "forbiddenline":
        return [_metres(fields[6:10], 4)]
    if kind not in AREA_KINDS:
        return []
    left, bottom, right, top = _metres(fields[6:10], 4)
    [heading] = _numbers(fields[2:3], 1)
    # ARIA turns an area about the map's origin, not about its own centre.
    ring = rectangle(Pose(0, 0, math.radians(heading)), (left, bottom), (right, top))
    return [[*start, *end] for start, end in itertools.pairwise(ring)]


def _numbers(words: list[str], count: int) -> list[float]:
    try:
        values = [float(word) for word in words]
    except ValueError:
        values = []
    if len(values) != count or not all(map(math.isfinite, values)):
        wanted = f"{count} numbers with spaces between" if count > 1 else "a number"
        raise ValueError(f"expected {wanted}, not {' '.join(words)[:60]!r}")
    return values


def _metres(words: list[str], count: int) -> list[float]:
    values = [value / 1000 for value in _numbers(words, count)]
    if max(map(abs, values)) > MAX_EXTENT:
        raise ValueError(f"over {MAX_EXTENT:g} m from the origin. Crop or recentre the map")
    return values


def _outlines(points: Floats, lines: Floats, low: Floats, high: Floats) -> list[Floats]:
    """Closed outlines of the scanned points that no line already explains."""
    columns, rows = np.ceil((high - low) / CELL).astype(int) + 1
    image = np.zeros((rows, columns), np.uint8)
    x, y = np.rint((points - low) / CELL).astype(int).T
    image[y, x] = 1
    cv2.polylines(image, list(np.rint((lines - low) / CELL).astype(np.int32)), False, (0,), 4)
    solid = cv2.dilate(image, np.ones((2, 2), np.uint8))
    contours, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    # A lone point is a stray return, and its outline is four cells long.
    rings = [cv2.approxPolyDP(each, 1.5, True)[:, 0] for each in contours if len(each) > 6]
    return [low + (np.concatenate([ring, ring[:1]]) - 0.5) * CELL for ring in rings]

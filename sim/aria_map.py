"""ARIA `.map` files, read as floor plans."""

import math
from pathlib import Path

import cv2
import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats, Point
from lingodroids.seeds import stream
from lingodroids.settings import read_text
from lingodroids.sim.floor_plan import MAX_EXTENT, FloorPlan, Texture, Wall

MAX_MAP_BYTES = 20_000_000
CELL = 0.05
START_KINDS = ("robothome", "dock", "goal")  # in order of preference
ROW_LENGTHS = {"lines": 4, "data": 2}
# A map says nothing of how its walls look.
DECOR: tuple[Texture, ...] = ("plain", "plain", "posters", "posters", "shelves")


def read_aria_map(path: Path) -> FloorPlan:
    numbered = enumerate(read_text(path, MAX_MAP_BYTES).lower().splitlines(), start=1)
    rows = [(number, line.split()) for number, line in numbered if line.strip()]
    if not rows or not rows[0][1][0].startswith("2d-map"):
        raise UserError(f"{path} is not an ARIA map: its first line must be 2D-Map.")

    sections: dict[str, list[list[float]]] = {name: [] for name in ROW_LENGTHS}
    starts: dict[str, Point] = {}
    section = ""
    for number, words in rows[1:]:
        where = f"{path}, line {number}"
        if words[0] == "cairn:" and words[1:2] == ["forbiddenline"]:
            sections["lines"].append(_metres(words[-4:], 4, where))
        elif words[0] == "cairn:":
            x, y = _metres(words[2:4], 2, where)
            starts.setdefault(words[1], (x, y))
        elif len(words) == 1 and words[0].endswith(tuple(ROW_LENGTHS)):
            section = words[0].rpartition("_")[2]  # a second scanner's sections have a prefix
        elif section in sections:
            sections[section].append(_metres(words, ROW_LENGTHS[section], where))

    lines = np.array(sections["lines"]).reshape(-1, 2, 2)
    points = np.array(sections["data"]).reshape(-1, 2)
    everything = np.concatenate([lines.reshape(-1, 2), points])
    if not len(everything):
        raise UserError(f"{path} has no walls: add rows under LINES or DATA.")
    low, high = everything.min(axis=0) - 2 * CELL, everything.max(axis=0) + 2 * CELL
    fence = np.array([low, (high[0], low[1]), high, (low[0], high[1]), low])
    decor = stream(0, "decor")
    walls = tuple(
        Wall([(x, y) for x, y in outline.tolist()], DECOR[decor.integers(len(DECOR))], 0.0)
        for outline in [*lines, *_outlines(points, lines, low, high), fence]
    )
    start = next((starts[kind] for kind in START_KINDS if kind in starts), None)
    return FloorPlan(start=start, walls=walls)


def _metres(words: list[str], count: int, where: str) -> list[float]:
    try:
        values = [float(word) / 1000 for word in words]
    except ValueError:
        values = []
    if len(values) != count or not all(map(math.isfinite, values)):
        found = " ".join(words)[:60]
        raise UserError(f"{where}: expected {count} numbers with spaces between, not {found!r}.")
    if max(map(abs, values)) > MAX_EXTENT:
        raise UserError(f"{where}: over {MAX_EXTENT:g} m from the origin. Use millimetres.")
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

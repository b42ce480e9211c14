"""A robot's lexicons as shapes: territories on its map, and bands of distance and direction."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np
from contourpy import contour_generator

from lingodroids.games.coherence import GRID_M, grid
from lingodroids.games.lexicon import Lexicon
from lingodroids.geometry import Floats, Point
from lingodroids.glimpse import Speech
from lingodroids.host.console.view import Band, Language, Territory, Word
from lingodroids.messages import WordKind, WordUse

FAINTEST = 0.02  # of confidence: a border drawn at exactly 0 would follow the grid
CORNERS_AT_ONCE = 500  # bounds the memory, and how long the run can be kept waiting
BAND_STEPS = 180
DECIMALS = 2

Dress = Callable[[str], Word]


def picture(
    speech: Speech, lexicon: Callable[[WordKind, Sequence[WordUse]], Lexicon], dress: Dress
) -> Language:
    toponyms, distances, directions = (
        lexicon(kind, speech.uses.get(kind, [])) for kind in WordKind
    )
    farthest = distances.elements.max(initial=0) + distances.neighbourhood
    return Language(
        _territories(toponyms, dress) if toponyms.words else [],
        _bands(distances, 0, float(farthest), dress),
        _bands(directions, -math.pi, math.pi, dress),
    )


def _territories(toponyms: Lexicon, dress: Dress) -> list[Territory]:
    corners = grid(toponyms)
    parts = np.array_split(corners, len(corners) // CORNERS_AT_ONCE + 1)
    confidence = np.vstack([toponyms.confidence(part) for part in parts])
    floor = np.full((len(corners), 1), FAINTEST)
    second, best = np.sort(np.hstack([floor, confidence]))[:, -2:].T
    territories = []
    for word, own in zip(toponyms.words, confidence.T, strict=True):
        lead = own - np.where(own == best, second, best)
        x, y = toponyms.prototype(word).round(DECIMALS).tolist()
        borders = _borders(corners[own > 0], lead[own > 0]) if (lead > 0).any() else []
        territories.append(Territory(dress(word), (x, y), borders))
    return territories


def _borders(corners: Floats, lead: Floats) -> list[list[Point]]:
    """The rings round the corners at which a word leads all others."""
    origin = corners.min(axis=0) - GRID_M
    column, row = np.rint((corners - origin) / GRID_M).astype(int).T
    field = np.full((row.max() + 2, column.max() + 2), -FAINTEST)
    field[row, column] = lead
    rings = (origin + GRID_M * np.asarray(ring) for ring in contour_generator(z=field).lines(0))
    return [ring.round(DECIMALS).tolist() for ring in rings]


def _bands(lexicon: Lexicon, low: float, high: float, dress: Dress) -> list[Band]:
    if not lexicon.words:
        return []
    edges = np.linspace(low, high, BAND_STEPS + 1)
    said = lexicon.produce((edges[:-1, None] + edges[1:, None]) / 2)
    bands, start = [], 0
    for word, steps in itertools.groupby(word for word, _ in said):
        end = start + len(list(steps))
        if word:
            bands.append(Band(dress(word), float(edges[start]), float(edges[end])))
        start = end
    return bands

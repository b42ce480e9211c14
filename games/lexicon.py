"""A lexicon table, and the two equations of Schulz et al. (2011)."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from lingodroids.geometry import Floats, wrap
from lingodroids.messages import WordKind, WordUse
from lingodroids.settings import Fraction, NonNegative, Positive, Settings


class LanguageSettings(Settings, frozen=True):
    # The paper's neighbourhood sizes, D
    toponym_neighbourhood_m: Positive = 3.0
    distance_neighbourhood_m: Positive = 1.5
    direction_neighbourhood_deg: Positive = 30.0
    prototype: Literal["centroid", "peak"] = "centroid"
    visited_frames_only: bool = True
    imagination_moves_visited: bool = False
    imagined_radius_m: NonNegative = 2.5  # a place farther from its word's meaning gets a new one
    reach_m: Positive = 3.0  # the farthest that a speaker's target may be from its map
    crowd_reach_m: Positive = 1.0  # the same, among more than two robots, whose maps differ more
    goodwill_m: NonNegative = 1.5  # how much farther it may be from the hearer's
    come_closer: bool = True  # in where-are-we, the hearer comes to the speaker and names its spot
    give_way: bool = True
    overhear: bool = True  # every robot hears the words of every naming game, by radio
    synonym_m: NonNegative = 1.5  # a name for a place this near an older name's is not passed on
    quorum: Fraction = 0.85  # of the robots, which must have used a name for it to catch on
    plugins: tuple[str, ...] = ()  # modules that add games or change rules

    def neighbourhood(self, kind: WordKind) -> float:
        return {
            WordKind.TOPONYM: self.toponym_neighbourhood_m,
            WordKind.DISTANCE: self.distance_neighbourhood_m,
            WordKind.DIRECTION: math.radians(self.direction_neighbourhood_deg),
        }[kind]


def invention_probability(confidence: float, temperature: float) -> float:
    """Equation 2, with k = 1. Where no word fits at all, one is always invented."""
    if confidence <= 0:
        return 1.0
    if confidence >= 1 or temperature <= 0:
        return 0.0
    return math.exp(-confidence / ((1 - confidence) * temperature))


class Lexicon:
    """Which words were used with which concept elements. An element is a row of coordinates."""

    def __init__(self, kind: WordKind, uses: Sequence[WordUse], settings: LanguageSettings) -> None:
        self.kind = kind
        self.neighbourhood = settings.neighbourhood(kind)
        columns: dict[str, int] = {}
        used = [columns.setdefault(use.word, len(columns)) for use in uses]
        self.words = list(columns)
        width = 2 if kind is WordKind.TOPONYM else 1
        self.elements = np.array([use.element for use in uses]).reshape(-1, width)
        self._used = np.array(used, int)[:, None] == np.arange(len(columns))
        self._prototype = settings.prototype

    def uses(self, word: str) -> Floats:
        elements: Floats = self.elements[self._used[:, self.words.index(word)]]
        return elements

    def gaps(self, a: Floats, b: Floats) -> Floats:
        """The distance from each element of `a` to each element of `b`."""
        gaps: Floats = np.abs(wrap(a - b.T)) if self.kind is WordKind.DIRECTION else cdist(a, b)
        return gaps

    def confidence(self, elements: Floats) -> Floats:
        """Equation 1: a row for each element, a column for each word."""
        closeness = np.maximum(1 - self.gaps(elements, self.elements) / self.neighbourhood, 0)
        confidence: Floats = closeness @ self._used / self._used.sum(axis=0)
        return confidence

    def produce(self, elements: Floats) -> list[tuple[str, float]]:
        """The best word for each element, and its confidence; an empty word where none fits."""
        table = np.hstack([np.zeros((len(elements), 1)), self.confidence(elements)])
        words = np.array(["", *self.words])[table.argmax(axis=1)]
        return list(zip(words.tolist(), table.max(axis=1).tolist(), strict=True))

    def prototype(self, word: str) -> Floats:
        """The element that a word is taken to mean."""
        uses = self.uses(word)
        if self._prototype == "peak":
            return np.array(uses[self.confidence(uses)[:, self.words.index(word)].argmax()])
        if self.kind is WordKind.DIRECTION:
            return np.array(np.angle(np.exp(1j * uses).sum(axis=0)))
        return np.array(uses.mean(axis=0))

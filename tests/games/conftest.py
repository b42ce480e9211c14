import itertools

import numpy as np
import pytest

from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Request
from lingodroids.games.player import Player
from lingodroids.geometry import Place, Pose
from lingodroids.mapping.experience_map import ExperienceMap
from lingodroids.messages import Game, WordKind

TOPONYM, DISTANCE, DIRECTION = WordKind
SPOTS = [(0, 0), (4, 0), (0, 4), (0.5, 0)]  # home, east, north, and beside home
FRAMES = Pose(), Pose(10, -3, 2.0)  # where each robot's map has the world's origin


class Pair:
    """Ann speaks and Bob hears. Each has an experience at every spot, in its own frame."""

    def __init__(self, **settings):
        self.settings = LanguageSettings(**settings)
        self.maps = ExperienceMap(), ExperienceMap()
        for chart, frame in zip(self.maps, FRAMES, strict=True):
            for spot in SPOTS:
                chart.add(frame.then(Pose(*spot)), time=0)
        self.players = self.ann, self.bob = [self.player(chart) for chart in self.maps]
        self.games = itertools.count(1)

    def player(self, chart, journal=()):
        return Player(chart, self.settings, np.random.default_rng(0), journal)

    def play(self, kind, *words, spot=None, temperature=0.0):
        game = next(self.games)
        if spot is not None:
            self.ann.attention[game] = self.bob.attention[game] = Place(spot)
        response = self.ann.answer(Request(game, kind, words), temperature).response
        self.bob.learn(response)
        return response

    def name_spots(self):
        return [self.play(Game.WHERE_ARE_WE, spot=spot).word for spot in range(3)]

    def imagine(self):
        """The names of the spots, and a new one for (4, 4): at east, facing home, to the right."""
        home, east, north = self.name_spots()
        far = self.play(Game.HOW_FAR, home, east).word
        right = self.play(Game.WHAT_DIRECTION, home, north, east).word
        corner = self.play(Game.WHERE_IS_THERE, east, home, far, right).word
        return home, east, north, far, right, corner

    def meanings(self, kind, word):
        """What each robot takes a word to mean, with places in the world's frame."""
        meanings = [player.lexicon(kind).prototype(word) for player in self.players]
        if kind is TOPONYM:
            return [f.inverse().carry(m).tolist() for f, m in zip(FRAMES, meanings, strict=True)]
        return [meaning.item() for meaning in meanings]


@pytest.fixture
def pair():
    return Pair()


@pytest.fixture
def pair_with():
    return Pair

import math
from functools import partial

import numpy as np
import pytest
from matplotlib.path import Path

from lingodroids.games.lexicon import LanguageSettings, Lexicon
from lingodroids.glimpse import Speech
from lingodroids.host.console.language import picture
from lingodroids.host.console.view import Word
from lingodroids.messages import WordKind, WordUse

lexicon = partial(Lexicon, settings=LanguageSettings())


def pictured(kind, uses):
    return picture(Speech({kind: uses}, {}), lexicon, lambda word: Word(word, ""))


@pytest.mark.parametrize("seed", range(3))
def test_a_territory_is_where_its_word_would_be_said(seed):
    rng = np.random.default_rng(seed)
    centres = dict(zip("abcdef", rng.uniform(-5, 5, (6, 2)), strict=True))
    uses = [WordUse(w, tuple(rng.normal(at, 0.8))) for w, at in centres.items() for _ in range(5)]
    points = rng.uniform(-9, 9, (2000, 2))
    shown = np.full(len(points), "")
    for place in pictured(WordKind.TOPONYM, uses).places:
        rings = sum(Path(ring).contains_points(points) for ring in place.borders)
        shown[rings % 2 == 1] = place.word.text
    said, confidence = map(
        np.array, zip(*lexicon(WordKind.TOPONYM, uses).produce(points), strict=True)
    )
    assert (shown == said)[confidence > 0.05].mean() > 0.98
    assert not any(shown[confidence == 0])


def test_bands_meet_halfway_and_directions_wrap():
    near, far = pictured(WordKind.DISTANCE, [WordUse("a", (2.0,)), WordUse("b", (4.0,))]).distances
    edges = near.start, near.end, far.start, far.end
    assert edges == pytest.approx((0.5, 3, 3, 5.5), abs=0.04)
    right, left = pictured(WordKind.DIRECTION, [WordUse("c", (math.pi,))]).directions
    edges = np.degrees([right.start, right.end, left.start, left.end])
    assert edges == pytest.approx((-180, -150, 150, 180), abs=1)

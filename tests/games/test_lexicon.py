import math

import numpy as np
import pytest

from lingodroids.games.lexicon import LanguageSettings, Lexicon, invention_probability
from lingodroids.messages import WordKind, WordUse

TOPONYM, DISTANCE, DIRECTION = WordKind


def lexicon(kind, prototype="centroid", **words):
    uses = [WordUse(word, tuple(np.atleast_1d(each))) for word in words for each in words[word]]
    return Lexicon(kind, uses, LanguageSettings(prototype=prototype))


def test_equation_one_averages_closeness_over_all_of_a_words_uses():
    toponyms = lexicon(TOPONYM, kuzo=[(0, 0), (0, 0), (0.6, 0.8), (9, 0)], pize=[(0, 1.5)])
    # The use 9 m away counts as nothing, not as less than nothing.
    assert toponyms.confidence(np.array([(0, 0), (9, 0)])) == pytest.approx(
        np.array([[(1 + 1 + 2 / 3 + 0) / 4, 0.5], [1 / 4, 0]])
    )


def test_a_distance_word_fades_over_a_metre_and_a_half():
    confidence = lexicon(DISTANCE, duka=[2.0]).confidence(np.array([[1.5], [3.0], [3.5]]))
    assert confidence.ravel() == pytest.approx([2 / 3, 1 / 3, 0])


def test_a_direction_word_fades_over_thirty_degrees_and_across_the_half_turn():
    behind = lexicon(DIRECTION, huzu=np.radians([175]))
    confidence = behind.confidence(np.radians([[160], [-175], [-155], [-5]]))
    assert confidence.ravel() == pytest.approx([1 / 2, 2 / 3, 0, 0])


def test_the_most_confident_word_is_produced_not_the_nearest_or_the_commonest():
    distances = lexicon(DISTANCE, wide=[1.0, 5.0, 6.0], near=[1.75])
    assert distances.produce(np.array([[1.0], [20.0]])) == [("near", 0.5), ("", 0)]


@pytest.mark.parametrize("kind", WordKind)
def test_an_empty_lexicon_has_no_word(kind):
    assert lexicon(kind).produce(np.zeros((1, 2 if kind is TOPONYM else 1))) == [("", 0)]


@pytest.mark.parametrize(("prototype", "meaning"), [("centroid", [2, 1]), ("peak", [0, 0])])
def test_a_word_means_the_centroid_of_its_uses_or_its_peak(prototype, meaning):
    toponyms = lexicon(TOPONYM, prototype, pize=[(7, 7)], kuzo=[(6, 3), (0, 0), (0, 0)])
    assert toponyms.prototype("kuzo").tolist() == meaning


def test_the_centroid_of_directions_is_circular():
    behind = lexicon(DIRECTION, huzu=np.radians([170, -160]))
    assert behind.prototype("huzu") == pytest.approx(np.radians([-175]))


@pytest.mark.parametrize(
    ("confidence", "temperature", "probability"),
    [
        (0.5, 1, 1 / math.e),
        (0.2, 0.1, 0.082085),
        (0.1, 0.05, 0.108368),
        (0, 0.1, 1),
        (0, 0, 1),
        (0.01, 0, 0),
        (1, 0.1, 0),
    ],
)
def test_equation_two_gives_the_chance_of_a_new_word(confidence, temperature, probability):
    assert invention_probability(confidence, temperature) == pytest.approx(probability, abs=1e-6)

import math

import numpy as np
import pytest

from lingodroids.games.coherence import Coherence, align_maps, coherence, grid
from lingodroids.games.lexicon import LanguageSettings, Lexicon
from lingodroids.geometry import Pose
from lingodroids.messages import Snapshot, WordKind, WordUse

TOPONYM, DISTANCE, DIRECTION = WordKind
ROOM = np.array([(x, y) for x in (0, 9) for y in range(7)] + [(x, 0) for x in range(1, 9)], float)


def lexicon(kind, **elements):
    uses = [WordUse(word, tuple(np.atleast_1d(element))) for word, element in elements.items()]
    return Lexicon(kind, uses, LanguageSettings())


def snapshot(points, meetings):
    return Snapshot(0, points.tolist(), [0.0] * len(points), [], {}, dict(enumerate(meetings)))


def test_two_equally_used_words_in_full_agreement_carry_one_bit():
    both = lexicon(TOPONYM, kuzo=(0.1, 0.1), pize=(10.1, 0.1))
    assert coherence(both, both) == Coherence(2, 1.0, 0.0, pytest.approx(1))


def test_one_word_for_everything_is_coherent_and_carries_nothing():
    both = lexicon(TOPONYM, kuzo=(0, 0))
    assert coherence(both, both) == Coherence(1, 1.0, 0.0, 0.0)


def test_swapped_words_never_agree_yet_predict_each_other():
    result = coherence(lexicon(DISTANCE, duka=2, puga=8), lexicon(DISTANCE, duka=8, puga=2))
    assert result == Coherence(2, 0.0, 6.0, pytest.approx(1))


def test_an_element_that_only_one_robot_names_is_a_disagreement():
    # One names 0.75 to 3.25 m and the other 1.75 to 4.25 m: 7 of 15 grid points are shared.
    result = coherence(lexicon(DISTANCE, duka=2), lexicon(DISTANCE, duka=3))
    assert (result.production, result.comprehension) == pytest.approx((7 / 15, 1))


def test_no_distance_is_negative():
    # One names 0 to 1.25 m and the other 0 to 2.25 m.
    result = coherence(lexicon(DISTANCE, duka=0), lexicon(DISTANCE, duka=1))
    assert result.production == pytest.approx(6 / 10)


def test_directions_wrap_and_are_compared_in_degrees():
    # One names 147.5 to 205 degrees and the other 157.5 to 215: 20 of 28 grid points are shared.
    a, b = (lexicon(DIRECTION, hiza=math.radians(degrees)) for degrees in (176, -174))
    result = coherence(a, b)
    assert (result.production, result.comprehension) == pytest.approx((20 / 28, 10))


def test_lexicons_with_no_word_in_common_have_no_figures():
    for other in (lexicon(DISTANCE), lexicon(DISTANCE, puga=2)):
        assert coherence(lexicon(DISTANCE, duka=2), other) == Coherence(0, None, None, None)


def test_the_grid_leaves_out_the_ground_between_far_places():
    corners = grid(lexicon(TOPONYM, kuzo=(0, 0), pize=(60, 60)))
    assert len(corners) == pytest.approx(2 * math.pi * (3 / 0.25) ** 2, rel=0.05)


@pytest.mark.parametrize("heading", [0.3, 2.0, -3.1])
def test_maps_are_aligned_more_closely_than_their_meetings_allow(heading):
    frame = Pose(12, -7, heading)
    met = np.array([(0, 1), (9, 5), (4, 0)], float)
    # The robots stood beside each other, and only the second has seen the next room.
    beside, next_room = met + np.array([0.4, 0]), ROOM + np.array([15, 0])
    own = frame.inverse().carry
    moving = snapshot(own(np.vstack([ROOM, next_room])), own(beside))
    found = align_maps(moving, snapshot(ROOM, met))
    assert found.carry(own(ROOM)) == pytest.approx(ROOM, abs=0.05)


def test_an_empty_map_is_left_where_it_is():
    assert align_maps(snapshot(np.empty((0, 2)), []), snapshot(ROOM, [])) == Pose()

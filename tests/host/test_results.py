import math

import pytest

from lingodroids.geometry import Pose
from lingodroids.host.agenda import Stage
from lingodroids.messages import WordKind


def test_toponyms_are_carried_into_the_first_robots_frame(journal, fold):
    results = fold(journal)
    assert results.frame("bob", Stage.GENERATIVE) == pytest.approx((-20, 10, -math.pi / 2))
    aligned = results.lexicon("bob", Stage.GENERATIVE, WordKind.TOPONYM)
    own = results.lexicon("bob", Stage.GENERATIVE, WordKind.TOPONYM, frame=Pose())
    assert aligned.prototype("reya") == pytest.approx((4, 11.5))
    assert own.prototype("reya") == pytest.approx((-1.5, 24))


def test_a_late_survey_replaces_the_alignment_made_without_it(journal, fold):
    results = fold(journal[:5])
    assert not results.is_surveyed(Stage.EXPLORATION)
    assert results.frame("bob", Stage.EXPLORATION) == Pose()
    results.add(journal[5])
    assert results.is_surveyed(Stage.EXPLORATION)
    assert results.frame("bob", Stage.EXPLORATION).heading == pytest.approx(-math.pi / 2)

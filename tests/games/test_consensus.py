"""Eight players along a corridor, with no bodies. All share one frame, so that words compare."""

import itertools
import math

import numpy as np
import pytest

from lingodroids.games.consensus import Consensus
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Request, Response
from lingodroids.games.player import Player
from lingodroids.geometry import Pose
from lingodroids.mapping.experience_map import ExperienceMap
from lingodroids.messages import Game


def naming(game, word, players="ab"):
    return Response(Request(game, Game.WHERE_ARE_WE, (), tuple(players)), word)


def having_heard(namings, **settings):
    consensus = Consensus(LanguageSettings(**settings))
    for each in namings:
        consensus.hear(each)
    return consensus


def test_of_two_names_for_a_place_the_older_stays_whichever_was_heard_first():
    namings = [naming(3, "reya"), naming(2, "pize"), naming(1, "kuzo"), naming(4, "unplaced")]
    places = {"kuzo": (0, 0), "pize": (1, 0), "reya": (2, 0)}
    assert having_heard(namings).synonyms(places) == {"pize"}  # and so reya has no rival left


def test_a_name_catches_on_once_a_quorum_of_the_robots_that_play_has_used_it():
    namings = [naming(1, "kuzo", "ab"), naming(2, "pize", "cd"), naming(3, "kuzo", "bc")]
    assert having_heard(namings[:1], quorum=0.75).fads() == set()
    assert having_heard(namings, quorum=0.75).fads() == {"pize"}
    assert having_heard(namings, quorum=0.5).fads() == set()


def test_a_crowd_takes_bearings_from_well_spaced_names_that_everyone_has_used():
    places = {"rare": (9, 9), "one": (0, 0), "beside": (1, 0), "two": (4, 0), "three": (0, 4)}
    known = [naming(1, word, pair) for word in list(places)[1:] for pair in ("ab", "bc")]
    assert having_heard([*known, naming(2, "rare")]).landmarks(places) == ["one", "two", "three"]
    assert having_heard(naming(1, word) for word in places).landmarks(places) == list(places)


@pytest.mark.parametrize(("gap", "third"), [(1.3, "beside"), (0.5, "rare")])
def test_a_third_landmark_is_one_that_everyone_has_used_unless_it_is_very_near(gap, third):
    places = {"rare": (9, 9), "one": (0, 0), "two": (4, 0), "beside": (0, gap)}
    known = [naming(1, word, pair) for word in list(places)[1:] for pair in ("ab", "bc")]
    assert having_heard([*known, naming(2, "rare")]).landmarks(places) == ["one", "two", third]


def test_a_lesson_goes_farther_for_the_best_known_name_that_the_hearer_lacks():
    heard = [naming(1, "kuzo", "ab"), naming(2, "pize", "ac"), naming(3, "reya", "ac")]
    consensus = having_heard([*heard, naming(4, "reya", "cd")])
    places = {"kuzo": (0, 0), "pize": (2, 0), "reya": (5, 0)}
    assert consensus.lesson(places, (0, 0), "b") == (5, 0)
    assert consensus.lesson(places, (-2, 0), "b") == (2, 0)
    assert consensus.lesson(places, (-2, 0), "a") == (0, 0)


def test_a_lesson_is_at_a_place_close_by_that_the_hearer_has_not_named():
    consensus = having_heard([naming(1, "kuzo", "ab"), naming(2, "pize", "ac")])
    places = {"kuzo": (0, 0), "pize": (2, 0)}
    assert [consensus.lesson(places, (0.5, 0), hearer) for hearer in "bcd"] == [
        (2, 0),
        (0, 0),
        (0, 0),
    ]
    assert consensus.lesson(places, (9, 0), "b") is None


@pytest.mark.parametrize(("others", "spoken"), [("ab", {"near", "far"}), ("bc", {"near"})])
def test_in_a_crowd_a_speaker_keeps_to_its_map_and_a_hearer_does_not(others, spoken):
    chart = ExperienceMap()
    chart.add(Pose(), time=0)
    player = Player(chart, LanguageSettings(quorum=0), np.random.default_rng(0))
    for game, (word, x, players) in enumerate([("near", 0.5, "ab"), ("far", 2.5, others)]):
        player.attention[game] = chart.attach((x, 0))
        player.learn(naming(game, word, players))
    assert set(player.readings()) == spoken
    assert player.reading("far") is not None


@pytest.mark.parametrize("seed", range(2))
def test_eight_players_come_to_one_name_for_each_place(seed):
    rng, chart = np.random.default_rng(seed), ExperienceMap()
    for x in np.arange(0, 9, 0.5):
        chart.add(Pose(x), time=0)
    players = {name: Player(chart, LanguageSettings(), rng) for name in "abcdefgh"}
    for game in range(1, 201):
        names = tuple(rng.choice(list(players), 2, replace=False).tolist())
        speaker, here = players[names[0]], (rng.uniform(0, 9), 0.0)
        spot = speaker.lesson(here, names[1]) or chart.attach(here)
        for name in names:
            players[name].attention[game] = spot._replace(x=spot.x + rng.normal(0, 0.1))
        response = speaker.answer(Request(game, Game.WHERE_ARE_WE, (), names), 0.05).response
        for player in players.values():
            player.learn(response)
    readings = [player.readings() for player in players.values()]
    assert 3 <= len(readings[0]) <= 7
    for one, other in itertools.combinations(readings, 2):
        assert len(one.keys() ^ other.keys()) <= 1
        assert all(math.dist(one[word], other[word]) <= 1 for word in one.keys() & other.keys())

import itertools
import math

import msgspec
import pytest

from lingodroids.games.messages import Entry, Request, Response
from lingodroids.geometry import Place, Pose
from lingodroids.messages import Game, WordKind

TOPONYM, DISTANCE, DIRECTION = WordKind


def both(meaning):
    return [pytest.approx(meaning, abs=1e-9)] * 2


def test_where_are_we_names_new_places_and_reuses_the_name_nearby(pair):
    responses = [pair.play(Game.WHERE_ARE_WE, spot=spot) for spot in range(4)]
    home, east, north, beside = (response.word for response in responses)
    assert [response.invented for response in responses] == [True, True, True, False]
    assert len({home, east, north}) == 3 and beside == home
    assert pair.meanings(TOPONYM, home) == both([0.25, 0])
    assert pair.ann.meetings() == {1: (0, 0), 2: (4, 0), 3: (0, 4), 4: (0.5, 0)}


def test_a_hot_speaker_invents_where_a_word_already_fits(pair):
    home = pair.play(Game.WHERE_ARE_WE, spot=0).word
    assert pair.play(Game.WHERE_ARE_WE, spot=3, temperature=1e9).word != home


def test_go_to_sends_both_to_the_same_spot(pair):
    names = pair.name_spots()
    responses = [pair.play(Game.GO_TO) for _ in range(20)]
    assert {response.word for response in responses} == set(names)
    for response, player in itertools.product(responses, pair.players):
        assert player.journal[response.request.game].meaning == Place(names.index(response.word))


def test_go_to_teaches_nothing(pair):
    pair.name_spots()
    pair.play(Game.GO_TO)
    assert [len(player.uses(TOPONYM)) for player in pair.players] == [3, 3]


def test_how_far_names_the_distance_between_two_toponyms(pair):
    home, east, north = pair.name_spots()
    side, diagonal = (pair.play(Game.HOW_FAR, each, east).word for each in (home, north))
    assert pair.play(Game.HOW_FAR, north, home).word == side
    assert pair.meanings(DISTANCE, side) == both(4)
    assert pair.meanings(DISTANCE, diagonal) == both(math.sqrt(32))


def test_what_direction_tells_left_from_right(pair):
    home, east, north = pair.name_spots()
    left = pair.play(Game.WHAT_DIRECTION, home, east, north).word
    right = pair.play(Game.WHAT_DIRECTION, home, north, east).word
    assert pair.meanings(DIRECTION, left) == both(math.pi / 2)
    assert pair.meanings(DIRECTION, right) == both(-math.pi / 2)


def test_where_is_there_names_a_place_that_neither_has_visited(pair):
    *earlier, corner = pair.imagine()
    assert corner not in earlier
    assert pair.meanings(TOPONYM, corner) == both([4, 4])


def test_an_imagined_place_is_a_destination_only_once_the_map_reaches_it(pair):
    corner = pair.imagine()[-1]
    assert corner not in {pair.play(Game.GO_TO).word for _ in range(30)}
    reached = pair.maps[0].add(Pose(4, 3), time=9)
    assert corner in {pair.play(Game.GO_TO).word for _ in range(30)}
    assert [player.reading(corner) for player in pair.players] == [Place(reached), None]


def test_an_imagined_place_moves_with_the_map(pair):
    corner = pair.imagine()[-1]
    pair.maps[0].poses += (1, -2, 0)
    assert pair.meanings(TOPONYM, corner) == [pytest.approx([5, 2]), pytest.approx([4, 4])]


@pytest.mark.parametrize(("moves", "uses"), [(False, 1), (True, 2)])
def test_imagining_a_visited_place_adds_to_its_name_only_if_allowed(pair_with, moves, uses):
    pair = pair_with(imagination_moves_visited=moves)
    home, east, north, far, right, _ = pair.imagine()
    assert pair.play(Game.WHERE_IS_THERE, home, north, far, right).word == east
    assert [len(player.lexicon(TOPONYM).uses(east)) for player in pair.players] == [uses] * 2


@pytest.mark.parametrize("visited_only", [True, False])
def test_a_question_uses_distinct_toponyms_and_imagined_ones_only_if_allowed(
    pair_with, visited_only
):
    pair = pair_with(visited_frames_only=visited_only)
    home, east, north, far, right, corner = pair.imagine()
    asked = [pair.bob.ask(99, Game.WHERE_IS_THERE).words for _ in range(100)]
    toponyms = [home, east, north] + [corner] * (not visited_only)
    assert set(asked) == {(a, b, far, right) for a, b in itertools.permutations(toponyms, 2)}


def test_a_player_with_too_few_words_has_no_question_and_no_destination(pair):
    assert pair.play(Game.GO_TO).word == ""
    pair.play(Game.WHERE_ARE_WE, spot=0)
    assert pair.bob.ask(9, Game.HOW_FAR) is None


def test_a_repeated_game_gets_the_same_answer_and_is_learnt_once(pair):
    first = pair.play(Game.WHERE_ARE_WE, spot=0)
    pair.ann.attention[1] = pair.bob.attention[1] = Place(1)
    assert pair.ann.answer(first.request, temperature=1e9).response == first
    pair.bob.learn(first)
    assert [len(player.uses(TOPONYM)) for player in pair.players] == [1, 1]
    assert pair.meanings(TOPONYM, first.word) == both([0, 0])


def test_a_player_rebuilt_from_its_stored_journal_has_the_same_lexicons(pair):
    pair.imagine()
    stored = msgspec.msgpack.encode(list(pair.bob.journal.values()))
    journal = msgspec.msgpack.decode(stored, type=list[Entry])
    rebuilt = pair.player(pair.maps[1], journal)
    rebuilt.learn(journal[0].response)
    assert [len(rebuilt.uses(kind)) for kind in WordKind] == [4, 1, 1]
    assert all(rebuilt.uses(kind) == pair.bob.uses(kind) for kind in WordKind)


def test_a_question_with_unknown_or_too_few_words_gets_no_answer(pair):
    home = pair.name_spots()[0]
    assert pair.play(Game.HOW_FAR, home, "unknown").word == pair.play(Game.HOW_FAR, home).word == ""
    assert pair.ann.uses(DISTANCE) == pair.bob.uses(DISTANCE) == []


def test_a_hearer_learns_nothing_from_a_topic_that_it_cannot_place(pair):
    pair.bob.learn(Response(Request(1, Game.WHERE_ARE_WE, ()), "kuzo"))  # it heard no beep
    pair.bob.learn(Response(Request(2, Game.HOW_FAR, ("kuzo", "pize")), "duka"))
    assert pair.bob.learn(Response(Request(3, Game.GO_TO, ()), "kuzo")).meaning is None
    assert pair.bob.uses(TOPONYM) == pair.bob.uses(DISTANCE) == []


def test_every_destination_comes_up_once_before_any_comes_up_again(pair):
    words = pair.name_spots()
    drawn = [pair.play(Game.GO_TO).word for _ in range(30)]
    rounds = [tuple(drawn[at : at + 3]) for at in range(0, 30, 3)]
    assert all(sorted(each) == sorted(words) for each in rounds)
    assert len(set(rounds)) > 2


@pytest.mark.parametrize(("radius", "is_new"), [(0.0, False), (2.5, False), (1.0, True)])
def test_an_imagined_place_far_from_a_words_meaning_gets_its_own_word(pair_with, radius, is_new):
    pair = pair_with(imagined_radius_m=radius, toponym_neighbourhood_m=3.9)
    home, east, north = pair.name_spots()
    diagonal = pair.play(Game.HOW_FAR, east, north).word
    right = pair.play(Game.WHAT_DIRECTION, home, north, east).word
    beyond_east = pair.play(Game.WHERE_IS_THERE, home, north, diagonal, right)  # by 1.66 m
    assert (beyond_east.word != east) == beyond_east.invented == is_new

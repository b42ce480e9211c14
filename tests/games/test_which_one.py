import pytest

from lingodroids.games.rules import Journey
from lingodroids.geometry import Place, Pose

PLUGINS = ("lingodroids.games.which_one",)


def talk(pair, word, goals):
    """Every turn, and the goals that the speaker and the hearer settle on."""
    talks = [
        player.rules.before_travel[0](Journey(player, word, goal, player is pair.ann))
        for player, goal in zip(pair.players, goals, strict=True)
    ]
    turns, ends, said = [], [], [next(each) for each in talks]
    while said:
        turns += filter(None, said)
        heard, said = reversed(said), []
        for each, words in zip(talks, heard, strict=False):
            try:
                said.append(each.send(words))
            except StopIteration as end:
                ends.append(end.value)
        assert len(said) in (0, 2), "one robot would wait for ever"
    return turns, ends


@pytest.fixture
def pair(pair_with):
    """Both have since mapped the imagined corner, at (4, 4), and a room far beyond it."""
    pair = pair_with(plugins=PLUGINS)
    *pair.others, pair.corner = pair.imagine()
    for chart in pair.maps:
        for spot in ((4, 4), (30, 30)):
            chart.add(chart.pose(0).then(Pose(*spot)), time=1)
    return pair


HOME, CORNER, BEYOND = Place(0), Place(4), Place(5)


def test_a_visited_place_needs_no_talk(pair):
    assert talk(pair, pair.others[0], [HOME, HOME]) == ([], [HOME, HOME])


def test_the_speaker_confirms_a_reading_like_its_own(pair):
    (description, reply), goals = talk(pair, pair.corner, [CORNER, CORNER])
    assert set(description) < set(pair.others) and len(description) == 4
    assert reply == ("yes",) and goals == [CORNER, CORNER]


def test_a_redescription_brings_the_hearer_round(pair):
    turns, goals = talk(pair, pair.corner, [CORNER, HOME])
    assert [len(turn) for turn in turns] == [4, 4, 4, 1] and goals == [CORNER, CORNER]


def test_a_speaker_with_no_words_for_its_reading_denies_and_the_talk_ends_in_four_turns(pair):
    turns, goals = talk(pair, pair.corner, [BEYOND, HOME])
    assert turns[1] == ("no",) and len(turns) == 4
    assert goals == [BEYOND, CORNER]  # where the word was used

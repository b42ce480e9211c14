from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.dialogue.onecommon.corpus import Corpus, Line, Mention, Turn
from lingodroids.dialogue.onecommon.encoding import LENGTHS
from lingodroids.dialogue.onecommon.lessons import UNLABELLED, Course
from lingodroids.dialogue.onecommon.reader import SHIPPED, Reader
from lingodroids.dialogue.onecommon.readings import NO, phrase_tallies, selection_tally
from lingodroids.dialogue.onecommon.words import SELECTION, UNKNOWN, tokenise
from lingodroids.errors import UserError

# Two large black dots, each with a small light one: left of the first, and right of the second.
VIEW = np.array(
    [
        [0.0, -0.5, 1.0, -0.9],
        [-0.25, -0.5, -0.67, 0.7],
        [0.0, 0.5, 1.0, -0.9],
        [0.25, 0.5, -0.67, 0.7],
        [0.8, 0.0, 0.0, 0.0],
        [-0.8, 0.1, 0.33, 0.2],
        [0.6, -0.7, -0.33, -0.2],
    ],
    np.float32,
)


def dialogue(*texts, view=VIEW):
    """The partner speaks first."""
    return Line(view, tuple(Turn(bool(n % 2), tuple(tokenise(t))) for n, t in enumerate(texts)))


def beside(side):
    return f"i see a large black dot with a small light dot to its {side}", "ok", "pick the black"


def test_tokens_are_those_of_the_corpus():
    text = "I DON\N{RIGHT SINGLE QUOTATION MARK}T see it. Let's pick 2 dark-ish?"
    assert "|".join(tokenise(text)) == "i|do|n't|see|it|.|let|'s|pick|2|dark|-|ish|?"


@given(st.text())
def test_tokenising_loses_only_spaces(text):
    plain = text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    assert "".join(tokenise(text)) == "".join(plain.split())


@pytest.mark.parametrize(
    ("typo", "word"),
    [("blakc", "black"), ("smalll", "small"), ("teeny", "tiny"), ("rihgt", "right")],
)
def test_typos_are_mended(reader, typo, word):
    assert reader.vocabulary.id(typo) == reader.vocabulary.ids[word]
    assert reader.vocabulary.id("xq" * 5000) == reader.vocabulary.id("zzzz") == UNKNOWN


def test_a_direction_tells_twins_apart(reader):
    lines = [dialogue(*beside("left")), dialogue(*beside("right"))]
    left, right = reader.read(lines)
    assert (left.selected, right.selected) == (0, 2)
    assert [(" ".join(each.tokens(lines[1])), each.meant) for each in right.phrases[:2]] == [
        ("a large black dot", [2]),
        ("a small light dot", [3]),
    ]


def test_the_order_of_the_dots_does_not_matter(reader):
    order = np.random.default_rng(0).permutation(7)
    one, other = reader.read([dialogue(*beside("left"), view=v) for v in (VIEW, VIEW[order])])
    assert other.selection == pytest.approx(one.selection[order], abs=1e-4)
    assert other.phrases[0].dots == pytest.approx(one.phrases[0].dots[order], abs=1e-4)


def test_a_long_dialogue_is_read_from_its_end(reader):
    chatter = ["hello there"] * 2 * LENGTHS[-1]
    assert reader.read([dialogue(*chatter, *beside("right"))])[0].selected == 2
    assert reader.read([dialogue()])[0].selection.sum() == pytest.approx(1)


def test_a_reader_is_stored_whole_and_damage_is_named(reader, tmp_path):
    one = replace(reader, members=reader.members[:1])
    one = replace(one, schooling=msgspec.structs.replace(reader.schooling, seeds=(5,), split=3))
    one.save(tmp_path / "reader.npz")
    again = Reader.load(tmp_path)
    assert (again.schooling, again.vocabulary.words) == (one.schooling, one.vocabulary.words)
    assert all((again.members[0][name] == each).all() for name, each in one.members[0].items())
    (tmp_path / "cut.npz").write_bytes(SHIPPED.read_bytes()[:5000])
    with pytest.raises(UserError, match="damaged or not a reader"):
        Reader.load(tmp_path / "cut.npz")
    assert SHIPPED.stat().st_size < 10e6


def test_it_reads_people_as_well_as_people_do(reader, shared):
    corpus = Corpus(shared / "onecommon")
    lines = [line for game in corpus.annotated("valid") for line in game]
    lines = [line for line in lines if sum(map(len, line.said)) < 40]  # one length to compile
    readings = reader.read(lines)
    for tally in selection_tally(lines, readings), *phrase_tallies(lines, readings).values():
        assert tally.hits / tally.trials > 0.8


def annotated_game():
    """The first player's dots 0 and 1 are the second's 2 and 3, and its dot 6 is its own."""
    texts = "a dark dot left of a big/light dot and that", "nope"
    turns = [Turn(not n, tuple(text.split())) for n, text in enumerate(texts)]
    flags = np.eye(7, dtype=bool).tolist()
    mentions = Mention(0, 0, 2, flags[0]), Mention(0, 5, 7, flags[1]), Mention(0, 9, 9, flags[6])
    theirs = tuple(Turn(not turn.mine, turn.tokens) for turn in turns)
    return (
        Line(VIEW, tuple(turns), 0, mentions, tuple("abcdefg")),
        Line(VIEW[::-1], theirs, 2, (), tuple("xyabcdz")),
    )


def test_a_speakers_referents_are_labels_for_the_hearer():
    talk, labels = next(Course([annotated_game()], referents=True).epoch(np.random.default_rng(0)))
    ends = np.flatnonzero(labels.edges[0, :, 1] == 1)
    assert ends.tolist() == [2, 9, 11]  # "big/light" is three tokens
    assert labels.referents[0][:, ends].tolist() == [[1, 2, 64], [4, 8, 0]]
    assert labels.shared[0].tolist() == [[1, 1, 1, 1, 0, 0, 0], [0, 0, 1, 1, 1, 1, 0]]
    assert labels.answer[0, :, 12].tolist() == [UNLABELLED, NO]
    assert talk.tokens[0, 15] == SELECTION


def test_without_referents_no_annotation_is_learnt():
    _, labels = next(Course([annotated_game()], referents=False).epoch(np.random.default_rng(0)))
    assert (labels.referents == UNLABELLED).all() and (labels.shared == UNLABELLED).all()
    assert (labels.edges == UNLABELLED).all()


def test_words_turn_round_with_the_view():
    course = Course([[dialogue("left above large dark", "right below small light")]] * 40, True)
    talk, _ = next(course.epoch(np.random.default_rng(0)))
    said = np.array(course.vocabulary.words)[talk.tokens[:, :4]]
    unturned = (talk.views[:, 0] == VIEW).all(1)
    assert 0 < unturned.mean() < 1
    assert ((said == ["left", "above", "large", "dark"]) == unturned).all()

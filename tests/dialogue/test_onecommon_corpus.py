import csv
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.dialogue.onecommon import statistics
from lingodroids.dialogue.onecommon.corpus import (
    SPLITS,
    Corpus,
    Mention,
    Turn,
    parse_line,
    read_lines,
)
from lingodroids.errors import UserError

VIEW = f"<input> {' '.join(str(n / 32) for n in range(28))} </input>"
PLAIN = f"{VIEW} <dialogue> YOU: a dot <eos> <selection> </dialogue> <output> 3 </output>"
ANNOTATED = (
    f"{VIEW} <dialogue> THEM: hi <eos> YOU: see two dots <selection> </dialogue> "
    "<referents> 5 6 7 1 0 0 0 0 0 1 </referents> <output> 6 </output> "
    "<real_ids> 1 2 3 5 8 13 21 </real_ids> <agent> 0 </agent> <chat_id> C_1 </chat_id>"
)

words = st.text("abé<>/:,", min_size=1, max_size=4)
turns = st.lists(st.builds(Turn, st.booleans(), st.lists(words, max_size=4).map(tuple)), max_size=4)


def test_an_annotated_line_counts_positions_within_its_turn():
    line = parse_line(ANNOTATED)
    assert line.view[1].tolist() == [4 / 32, 5 / 32, 6 / 32, 7 / 32]
    assert line.turns == (Turn(False, ("hi",)), Turn(True, ("see", "two", "dots")))
    assert line.mentions == (Mention(1, 1, 2, (True, *[False] * 5, True)),)
    assert (line.selected, line.ids[-1], line.chat) == (6, "21", "C_1")


@given(turns, st.sampled_from([" <eos> <selection>", " <selection>", ""]))
def test_turns_come_back_however_the_dialogue_ends(turns, end):
    said = " <eos> ".join(" ".join(["YOU:" if t.mine else "THEM:", *t.tokens]) for t in turns)
    assert parse_line(f"{VIEW} <dialogue> {said}{end} </dialogue>").turns == tuple(turns)


@given(st.data())
def test_a_damaged_line_is_refused_or_still_sound(data):
    tokens = ANNOTATED.split()
    others = st.sampled_from(["", "-1", "9", "nan", "9" * 5000, *tokens[29:]])
    tokens[data.draw(st.integers(27, len(tokens) - 1))] = data.draw(others)
    with suppress(ValueError):
        line = parse_line(" ".join(tokens))
        assert np.abs(line.view).max() <= 1 and -1 <= line.selected < 7
        for each in line.mentions:
            assert 0 <= each.first <= each.last < len(line.turns[each.turn].tokens)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("0.5 ", "", "28 numbers"),
        ("0.5 ", "215 ", "from -1 to 1"),
        ("0.5 ", "nan ", "from -1 to 1"),
        ("0.5 ", "0,5 ", "only numbers"),
        ("</dialogue>", "", "</dialogue> is missing"),
        ("THEM:", "them:", "missing before `them:`"),
        ("hi", "hi " * 2000, "limit of 2000 tokens"),
        ("<output> 6", "<output> 7", "from 0 to 6"),
        ("<output> 6 </output>", "", "<output> is missing"),
        ("5 6 7", "1 6 7", "no one turn"),
        ("5 6 7", "5 6", "7 flags"),
        ("13 21", "13 13", "different ids"),
        ("<agent>", PLAIN + "<agent>", "comes twice"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, old, new, problem):
    (tmp_path / "a.txt").write_text(f"{PLAIN}\n\n{ANNOTATED.replace(old, new)}\n")
    with pytest.raises(UserError, match=f"a.txt, line 3: .*{problem}"):
        read_lines(tmp_path / "a.txt", labelled=True)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_is_read_as_editors_save_it(tmp_path, newline):
    unlabelled = PLAIN.partition("<output>")[0].replace(" ", "\t")
    text = newline.join([PLAIN, "", ANNOTATED, unlabelled])
    (tmp_path / "a.txt").write_bytes(text.encode("utf-8-sig"))
    assert [line.selected for line in read_lines(tmp_path / "a.txt")] == [3, 6, -1]


def test_an_incomplete_folder_says_what_to_do(tmp_path):
    with pytest.raises(UserError, match="onecommon fetch"):
        Corpus(tmp_path)
    for name in ("aaai2019/train_partial.txt", "reference/a_reference.txt"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(f"{ANNOTATED}\n" * 2)
    corpus = Corpus(tmp_path)
    assert corpus.partial and len(corpus.lines("train")) == 2
    (tmp_path / "aaai2019/train.txt").write_text(PLAIN)
    assert not corpus.partial and len(corpus.lines("train")) == 1
    with pytest.raises(UserError, match=r"lacks aaai2019/test\.txt"):
        corpus.lines("test")
    with pytest.raises(UserError, match="1 annotated games, not 5,191"):
        corpus.annotated("test", 0)


@pytest.fixture(scope="module")
def corpus(shared):
    return Corpus(shared / "onecommon")


def test_the_annotated_games_fall_into_both_years_splits(corpus):
    with (corpus.folder / "index.tsv").open() as file:
        won = [row for row in csv.DictReader(file, delimiter="\t") if row["success"] == "1"]

    def chats(split, shuffle=None):
        return [game[0].chat for game in corpus.annotated(split, shuffle)]

    for split in SPLITS:
        assert set(chats(split)) == {row["chat_id"] for row in won if row["split"] == split}
    for shuffle in range(10):
        order = [row["chat_id"] for row in sorted(won, key=lambda row: int(row[f"pos_{shuffle}"]))]
        theirs = [order[:4152], order[4152:4671], order[4671:5190]]
        assert [chats(split, shuffle) for split in SPLITS] == theirs
    assert len(corpus.lost("test")) == 2 * (675 - 540)
    for one, other in corpus.annotated("train"):
        assert statistics.count_shared(one.view, other.view) == len({*one.ids} & {*other.ids})


def test_the_papers_counts_come_out(corpus):
    games = [game for split in SPLITS for game in statistics.games_of(corpus, split)]
    table = statistics.table_1(games)
    assert table[None] == pytest.approx((6759, 5190, 0.77, 12.37, 4.76), abs=0.005)
    assert table[4] == (None, 1441, None, None, None)
    assert statistics.vocabulary(games) == pytest.approx((3757, 0.970), abs=0.0005)
    nuances = statistics.read_nuances(corpus.file("nuance_dict.json"))
    assert statistics.table_2(games, nuances) == pytest.approx(statistics.PAPER_NUANCES, abs=0.005)
    lines = [line for game in games for line in game.lines]
    assert statistics.selection_bias(lines) == pytest.approx((0.627, 0.543), abs=0.005)
    chances = statistics.selection_chances(lines)
    assert chances.shape == (30, 7) and chances[0, 6] > 3 * chances[18, 3]

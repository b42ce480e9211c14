import csv

import pytest

from lingodroids.games.lexicon import LanguageSettings
from lingodroids.host.journal import Note
from lingodroids.host.tables import Tables


def lines(path):
    return path.read_bytes().decode().split("\n")[:-1]


@pytest.fixture
def folder(tmp_path, journal):
    with Tables(tmp_path, ("ann", "bob"), LanguageSettings()) as tables:
        for record in journal:
            tables.add(record)
    return tmp_path


def test_a_row_for_each_language_game(folder):
    assert lines(folder / "games.csv") == [
        "game,stage,kind,time_s,speaker,hearer,request,response,invented",
        "1,exploration,where-are-we,10.333,ann,bob,,kuzo,1",
        "2,exploration,where-are-we,20.333,bob,ann,,pize,1",
        "3,exploration,where-are-we,30.333,ann,bob,,pize,0",
        "7,generative,how-far,70.333,ann,bob,kuzo pize,duka,1",
        "8,generative,what-direction,80.333,bob,ann,kuzo pize kuzo,hiza,1",
        "9,generative,where-is-there,90.333,ann,bob,kuzo pize duka hiza,reya,1",
    ]


def test_a_go_to_row_holds_each_robots_own_record(folder):
    header, *rows = lines(folder / "goto.csv")
    assert header == (
        "game,stage,word,imagined,speaker,hearer,start_s,end_s,outcome,"
        "speaker_found,speaker_heard,speaker_range_m,speaker_miss_m,speaker_reason,"
        "hearer_found,hearer_heard,hearer_range_m,hearer_miss_m,hearer_reason,talk"
    )
    assert len(rows) == 7
    assert rows[1] == (
        "5,initial,kuzo,0,ann,bob,50.000,55.000,one_met,1,1,1.250,0.100,,1,0,,0.200,no beep,"
    )
    assert rows[5] == "12,final,reya,1,bob,ann,120.000,125.000,declined,0,0,,,,0,0,,,no route,"


def test_prototypes_are_in_the_robots_own_frame(folder):
    header, *rows = lines(folder / "lexicon.csv")
    assert header == "robot,stage,word,kind,x_m,y_m,distance_m,direction_rad,imagined,uses"
    assert [row for row in rows if row.startswith("bob,generative")] == [
        "bob,generative,kuzo,toponym,10.000,20.000,,,0,1",
        "bob,generative,pize,toponym,9.000,28.000,,,0,2",
        "bob,generative,reya,toponym,-1.500,24.000,,,1,1",
        "bob,generative,duka,distance,,,8.500,,0,1",
        "bob,generative,hiza,direction,,,,-3.054,0,1",
    ]


def test_headers_and_rows_can_be_read_while_the_run_goes_on(tmp_path, journal):
    with Tables(tmp_path, ("ann", "bob"), LanguageSettings()) as tables:
        assert [len(lines(path)) for path in tmp_path.iterdir()] == [1, 1, 1, 1]
        tables.add(journal[0])
        assert len(lines(tmp_path / "games.csv")) == 2


def test_names_and_notes_stay_text_in_a_spreadsheet(tmp_path, journal_with_names):
    notes = ["=1+1", " +SUM(A1)", "-2", "@x", 'a, "b"\r=c', "<b>büro</b>"]
    with Tables(tmp_path, ("=ann", "@bob"), LanguageSettings()) as tables:
        for record in [*journal_with_names("=ann", "@bob", "+ku"), *(Note(1.5, n) for n in notes)]:
            tables.add(record)

    def rows(name):
        with (tmp_path / name).open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    expected = ["'=1+1", "' +SUM(A1)", "'-2", "'@x", 'a, "b"\n=c', "<b>büro</b>"]
    assert rows("notes.csv")[1:] == [["1.500", text] for text in expected]
    cells = {cell for path in tmp_path.iterdir() for row in rows(path.name) for cell in row}
    assert {"'=ann", "'@bob", "'+ku", "-1.500"} <= cells
    assert not any(cell.startswith(("=", "+", "@")) for cell in cells)

import msgspec
import pytest

from lingodroids.host.summary import Summary, comparison, summarise


@pytest.fixture
def summary(journal, fold):
    return summarise(fold(journal), 135.0, 2.5, {"collisions": 3})


def test_go_to_games_are_counted_by_assessment(summary):
    counts = {
        key: (tally.games, tally.met, tally.places, {o: n for o, n in tally.outcomes.items() if n})
        for key, tally in summary.go_to.items()
    }
    imagined = {"both_met": 1, "both_found_not_met": 1, "declined": 1}
    assert counts == {
        "initial": (3, 2, 2, {"both_met": 1, "one_met": 1, "one_found": 1}),
        "final": (4, 1, 2, {**imagined, "neither_found": 1}),
        "final_visited": (1, 0, 1, {"neither_found": 1}),
        "final_imagined": (3, 1, 1, imagined),
    }


def test_each_vocabulary_is_measured_at_the_papers_stage(summary):
    assert {key: (each.words, each.comprehension) for key, each in summary.coherence.items()} == {
        "toponyms": (2, pytest.approx(0, abs=1e-9)),
        "distances": (1, pytest.approx(0.5)),
        "directions": (1, pytest.approx(10)),
        "all_toponyms": (3, pytest.approx(1.5 / 3)),
    }


def test_the_stored_form_reads_back(summary):
    stored = msgspec.json.encode(summary)
    assert msgspec.json.decode(stored, type=Summary) == summary
    plain = msgspec.json.decode(stored)
    assert (plain["simulated_s"], plain["wall_s"], plain["truth"]) == (135, 2.5, {"collisions": 3})
    assert plain["problems"] == [{"order": 6, "robot": "ann", "problem": "out of time"}]
    assert plain["games"] == {
        "where-are-we": 3,
        "how-far": 1,
        "what-direction": 1,
        "where-is-there": 1,
    }


def test_the_comparison_sets_this_run_beside_the_paper(summary):
    rows = {measure: figures for measure, *figures in comparison(summary)}
    assert rows["Initial go-to: met"] == ["2 of 3 (67%)", "38 of 50 (76%)"]
    assert rows["Final go-to, imagined places: met"] == ["1 of 3 (33%)", "16 of 31 (52%)"]
    assert rows["Final go-to, visited places: met"] == ["0 of 1 (0%)", "-"]
    assert rows["Directions: comprehension coherence"] == ["10.0°", "10.0°"]
    assert rows["All toponyms: comprehension coherence"] == ["0.50 m", "3.26 m"]
    assert rows["Distances: production coherence"] == ["69.2%", "73.2%"]  # 9 of 13 distances
    assert rows["Distances: mutual information"] == ["0.00 bits", "-"]


def test_a_run_cut_short_has_no_figure_for_what_it_did_not_reach(journal, fold):
    only_ann_surveyed = summarise(fold(journal[:5]), 0.0, 0.0, None)
    assert {ours for _, ours, _ in comparison(only_ann_surveyed)} == {"-", "0"}

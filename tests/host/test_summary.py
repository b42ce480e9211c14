import msgspec
import pytest

from lingodroids.host.agenda import Stage
from lingodroids.host.ground import Ground
from lingodroids.host.journal import Surveyed
from lingodroids.host.measures import MEASURES, comparison
from lingodroids.host.summary import Summary, summarise


@pytest.fixture
def summary(journal, fold):
    return summarise(Ground(fold(journal), 1.5), 135.0, 2.5, {"collisions": 3})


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
    assert rows["Initial go-to: met"] == ["2 of 3 (67%; 21-94%)", "38 of 50 (76%)"]
    assert rows["Final go-to, imagined places: met"] == [
        "1 of 3 (33%; 6-79%)",
        "16 of 31 (52%)",
    ]
    assert rows["Final go-to, visited places: met"] == ["0 of 1 (0%; 0-79%)", "-"]
    assert rows["Directions: comprehension"] == ["10.0°", "10.0°"]
    assert rows["All toponyms: comprehension"] == ["0.500 m", "3.260 m"]
    assert rows["Distances: production"] == ["69.2%", "73.2%"]  # 9 of 13 distances
    assert rows["Distances: mutual information"] == ["0.00 bits", "-"]


def test_a_run_cut_short_has_no_figure_for_what_it_did_not_reach(journal, fold):
    only_ann_surveyed = summarise(Ground(fold(journal[:5]), 1.5), 0.0, 0.0, None)
    shown = [name for name, ours, _ in comparison(only_ann_surveyed) if ours not in ("-", "0")]
    assert shown == ["Initial go-to: chance level"]


def test_the_measures_of_a_study(summary):
    expected = {
        "final_imagined_met_on_arrival": 1 / 2,
        "final_imagined_games": 3,
        "final_declined": 1 / 4,
        "declined": 1 / 7,
        "met": 3 / 7,
        "fewest_games": 6,
        "collisions": 3,
    }
    assert {key: MEASURES[key].of(summary).mean for key in expected} == pytest.approx(expected)
    assert MEASURES["final_imagined_met_on_arrival"].paper == pytest.approx(16 / 22)


def test_coherence_of_three_robots_is_the_mean_over_pairs(journal, fold):
    """Cy is Ann's twin, and joins after the first survey. Di learns nothing."""
    ann = next(r for r in journal if isinstance(r, Surveyed) and r.stage is Stage.GENERATIVE)
    cy = msgspec.structs.replace(ann, robot="cy")
    di = Surveyed(ann.stage, "di", msgspec.structs.replace(ann.snapshot, uses={}))

    def summary(*surveys):
        results = fold([*journal, *surveys], ("ann", "bob", *(each.robot for each in surveys)))
        return summarise(Ground(results, 1.5), 0.0, 0.0, None)

    three, four = summary(cy), summary(cy, di)
    assert three.coherence["distances"].comprehension == pytest.approx((0.5 + 0 + 0.5) / 3)
    assert three.coherence["distances"].production == pytest.approx((9 / 13 + 1 + 9 / 13) / 3)
    assert three.coherence["toponyms"].production == summary().coherence["toponyms"].production
    assert four.coherence["distances"].production == pytest.approx((9 / 13 + 1 + 9 / 13) / 6)
    assert four.coherence["distances"].words == 0.5
    assert three.go_to_played == {"ann": 6, "bob": 6, "cy": 0}


def test_runs_that_all_score_alike_still_have_an_interval(summary):
    mean = MEASURES["final_visited_met"].over([summary] * 4)
    assert (mean.mean, mean.deviation) == (0, 0)
    assert mean.interval == pytest.approx((0, 0.49), abs=0.001)

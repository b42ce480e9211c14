import json
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import ks_2samp

from lingodroids.dialogue.onecommon import task
from lingodroids.dialogue.onecommon.statistics import count_shared
from lingodroids.dialogue.onecommon.task import Dot, generate, normalised, read_scenarios
from lingodroids.errors import UserError
from lingodroids.seeds import stream
from lingodroids.tools.onecommon.scenarios import scenarios


@pytest.fixture(scope="module")
def generated():
    rng = stream(1)
    return {shared: [generate(rng, shared) for _ in range(20)] for shared in task.SHARED}


def shifts(scenario):
    one, other = ({dot.id: complex(dot.x, dot.y) for dot in view} for view in scenario.views)
    return np.array([one[id] - other[id] for id in sorted(scenario.shared)])


def test_two_views_are_shifted_windows_on_one_world(generated):
    centre = complex(215, 215)
    for shared, made in generated.items():
        for scenario in made:
            assert len(scenario.shared) == shared == count_shared(*map(normalised, scenario.views))
            shift = shifts(scenario)[0]
            assert np.abs(shifts(scenario) - shift).max() < 1.5
            for view, other in zip(scenario.views, (centre + shift, centre - shift), strict=True):
                places = {dot.id: complex(dot.x, dot.y) for dot in view}
                assert len(places) == 7 and np.abs(normalised(view)).max() <= 1
                assert all(abs(place - centre) < 201 for place in places.values())
                assert all(abs(a - b) > 30.5 for a, b in combinations(places.values(), 2))
                assert all(abs(places[id] - other) > 198 for id in places.keys() - scenario.shared)


@pytest.mark.parametrize("count", task.SHARED)
def test_generated_scenarios_are_like_the_authors(generated, shared, count):
    theirs = read_scenarios(shared / "onecommon" / "scenarios" / f"shared_{count}.json")
    assert len(theirs) == 1000 and {len(each.shared) for each in theirs} == {count}

    def measures(made):
        dots = np.concatenate([normalised(each.views[0]) for each in made])
        return [abs(shifts(each)[0]) for each in made], *dots.T

    for ours, authors in zip(measures(generated[count]), measures(theirs), strict=True):
        assert ks_2samp(ours, authors, method="asymp").pvalue > 0.003


def test_a_view_is_normalised_and_drawn_as_in_the_corpus():
    view = Dot("<a>", 15, 315, 13, 53), Dot("b", 215, 115, 7, 203)
    assert normalised(view).tolist() == [[-1, 0.5, 1, -1], [0, -0.5, -1, 1]]
    _, first, _ = ElementTree.fromstring(task.svg(view))
    assert first.attrib == {"cx": "15", "cy": "315", "r": "13", "fill": "rgb(53,53,53)"}


def test_scenarios_come_back_from_a_file(generated, tmp_path):
    path = tmp_path / "scenarios.json"
    path.write_bytes(b"\xef\xbb\xbf" + task.encode_scenarios(generated[4]))
    assert read_scenarios(path) == generated[4]


def test_the_command_is_seeded_and_overwrites_nothing(tmp_path):
    for name, seed in {"a": 1, "b": 1, "new/c": 2}.items():
        scenarios(tmp_path / name, shared=4, count=2, seed=seed)
    with pytest.raises(UserError, match="exists already"):
        scenarios(tmp_path / "a", seed=2)
    a, b, c = (read_scenarios(tmp_path / name) for name in ("a", "b", "new/c"))
    assert a == b != c and [len(each.shared) for each in a] == [4, 4]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda view: view.pop(), "length >= 7"),
        (lambda view: view[0].update(x=416), "<= 415"),
        (lambda view: view[0].update(color="rgb(60,61,60)"), "color"),
        (lambda view: view[0].update(color="rgb(9,9,9)"), "grey is outside"),
        (lambda view: view[0].update(id=view[1]["id"]), "same id"),
        (lambda view: [dot.update(id="x" + dot["id"]) for dot in view], "both views"),
    ],
)
def test_a_faulty_scenario_is_named(generated, tmp_path, change, problem):
    records = [task.to_upstream(each) for each in generated[5][:2]]
    change(records[1]["kbs"][0])
    (tmp_path / "s.json").write_text(json.dumps(records))
    with pytest.raises(UserError, match=f"s.json, scenario 2: .*{problem}"):
        read_scenarios(tmp_path / "s.json")


@pytest.mark.parametrize("text", ["", "[]", "{}", "[1]", "[" * 100_000], ids=range(5))
def test_a_file_without_scenarios_is_refused(tmp_path, text):
    (tmp_path / "s.json").write_text(text)
    with pytest.raises(UserError, match=r"s\.json"):
        read_scenarios(tmp_path / "s.json")

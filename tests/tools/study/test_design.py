from pathlib import Path

import pytest

from lingodroids.errors import UserError
from lingodroids.tools.study.design import read_design
from lingodroids.tools.study.trial import trials

ROOM = "walls = [{ path = [[0, 0], [6, 0], [6, 6], [0, 6], [0, 0]] }]"
EXAMPLES = sorted((Path(__file__).parents[3] / "studies").glob("*.toml"))


@pytest.fixture
def design(tmp_path):
    def design(text):
        (tmp_path / "study.toml").write_text(text)
        return read_design(tmp_path / "study.toml")

    return design


def test_each_variant_is_run_in_each_cell_of_the_grid(design, tmp_path):
    (tmp_path / "room.toml").write_text(ROOM)
    conditions = design("""
        seeds = [1, 2, 2]
        baseline = "old"
        quick = true
        settings = { world = "room.toml", language.reach_m = 9.0 }
        grid = { experiment.temperature = [0.1, 0.3], "robot.laser" = [false] }
        [variants]
        late = { from = "old", stage = "final", seeds = [2], language.goodwill_m = 1.0 }
        old = { recipe = "paper", language.reach_m = 2.0 }
    """).conditions
    assert len(conditions) == 4
    late, old = (conditions[f"{name}, temperature=0.3, laser=false"] for name in ("late", "old"))
    assert (late.parent, late.baseline, late.seeds) == (old.name, old.name, (2,))
    assert (old.parent, old.baseline, old.seeds) == ("", "", (1, 2))
    settings, language = late.settings, late.settings.language
    assert (language.prototype, language.reach_m, language.goodwill_m) == ("peak", 2, 1)
    assert (settings.experiment.temperature, settings.robot.laser) == (0.3, False)
    assert (settings.experiment.games.how_far, settings.world) == (10, f"{tmp_path}/room.toml")


def test_a_run_is_known_by_its_world_and_plugins_and_not_by_their_paths(
    design, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)

    def digest(folder, world=ROOM, plugin="def extend(rules): pass\n"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "room.toml").write_text(world)
        (tmp_path / "digested_rules.py").write_text(plugin)
        settings = f'world = "{folder}/room.toml"\nlanguage.plugins = ["digested_rules"]'
        [job] = trials(design(f"seeds = [1]\n[settings]\n{settings}"))
        return job.digest

    first = digest("a")
    assert digest("b") == first
    assert digest("c", world=ROOM.replace("6", "7")) != first
    assert digest("d", plugin="def extend(rules): rules.games.clear()\n") != first


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_are_valid(path):
    assert any(each.baseline for each in read_design(path).conditions.values())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seed = 2", "`seeds`"),
        ("settings.seed = 2", "under `seeds`"),
        ("variants.a.language.prototipe = 'peak'", "study.toml, a: .*`prototype`"),
        ("variants.a.basline = 'b'", "study.toml, a: .*`basline`. Did you mean `baseline`"),
        ("variants.a.langauge.reach_m = 1", "Did you mean `language`"),
        ("settings.robots.laser = false", "Did you mean the table `robot`"),
        ("variants.a.reach_m = 1", "It belongs in `language`"),
        ("variants.a = { from = 'b', stage = 'Final' }", "Choose from: exploration, initial"),
        ("grid.experiment.temprature = [1]", "study.toml.*Did you mean `temperature`"),
        ("grid.experiment.temperature = 0.1", "lists no values"),
        ("grid.experiment.temperature = [0.1, -1]", "temperature=-1"),
        ("grid.recipe = ['paper']\nvariants.a.recipe = 'improved'", "sets `recipe` too"),
        ("baseline = 'b'\n[variants.a]", "no b to be the baseline. Choose from: a"),
        ("baseline = 'b'\nvariants = { a = {}, b = { seeds = [5] } }", "shares no seed"),
        ("variants.a = { from = 'b', stage = 'final' }", "no variant b"),
        ("variants.a = { from = 'a', stage = 'final' }", "circle"),
        ("variants.a = { from = 'a' }", "both `from` and `stage`"),
        ("variants.a = {}\nvariants.b = { from='a', stage='final', seeds=[7] }", "seed 7"),
        ("variants.a = {}\nvariants.b = { from='a', stage='final', robots=3 }", "another robots"),
        ("".join(f"grid.k{axis} = [1, 2]\n" for axis in range(60)), "over 10,000 runs"),
    ],
)
def test_a_mistake_is_named(design, text, cause):
    with pytest.raises(UserError, match=cause):
        design(f"seeds = [1]\n{text}")

import jax
import numpy as np
import pytest

from lingodroids.dialogue.dyad import needs
from lingodroids.dialogue.dyad.evaluation import reference_returns
from lingodroids.dialogue.dyad.relations import relations, strength
from lingodroids.dialogue.dyad.settings import (
    CONDITIONS,
    DyadSettings,
    Task,
    compose,
    condition_of,
    under,
)
from lingodroids.errors import UserError


@pytest.mark.parametrize(("shocks", "blind", "informed"), [(0, -871, -468), (0.05, -2749, -573)])
def test_the_references_match_an_independent_reckoning(shocks, blind, informed):
    fortune = needs.child_chance(Task(shocks=shocks), 20_000, 1, "test")
    found = [jax.jit(reference_returns)(fortune, each) for each in (False, True)]
    assert np.mean(found, axis=1) == pytest.approx([blind, informed], rel=0.02)


def test_relation_strength_is_the_share_of_entropy_explained():
    four, two = np.array([0, 1, 2, 3]), np.array([0, 0, 1, 1])
    assert strength(four, two) == pytest.approx(0.5)
    assert strength(two, four) == pytest.approx(1)
    assert strength(two, four % 2) == pytest.approx(0)
    assert strength(four, 0 * two) is strength(0 * two, four) is None


def test_relations_use_the_right_rounds():
    child, caregiver, noise = np.random.default_rng(0).integers(3, size=(3, 6, 3000))
    child[1::2] = -1
    actions = noise.copy()
    actions[2::2] = child[2::2]
    assert relations(child, caregiver, actions, 2)["action|child_s"] == pytest.approx(1)
    found = relations(noise, caregiver, np.roll(caregiver, 1, axis=0), 1)
    assert found.pop("action|care_s") == pytest.approx(1)
    assert max(found.values()) < 0.01


def test_each_condition_is_known_again_from_its_task():
    assert [condition_of(under(each, DyadSettings()).task) for each in CONDITIONS] == [*CONDITIONS]
    with pytest.raises(UserError, match="caregiver_words over 1"):
        under("dialogue", under("one-sided", DyadSettings()))


def test_flags_override_a_file_which_overrides_its_recipe(tmp_path):
    file = tmp_path / "dyad.toml"
    file.write_text('recipe = "paper"\n[learning]\nepochs = 7\nbatch = 9')
    learning = compose(file, {"learning": {"epochs": 8}}).learning
    assert (learning.epochs, learning.batch, learning.rate) == (8, 9, 0.001)
    with pytest.raises(UserError, match="Leave out --recipe"):
        compose(file, {"recipe": "improved"})
    with pytest.raises(UserError, match=r"batch \* rounds \* hidden"):
        compose(file, {"learning": {"batch": 100_000}})

import re
from pathlib import Path

import msgspec
import numpy as np
import pytest

from lingodroids.errors import UserError
from lingodroids.games.messages import Entry
from lingodroids.games.rules import DISTANCE, TOPONYM, Naming
from lingodroids.messages import Game, WordKind

MANUAL = Path(__file__).parents[2] / "docs" / "plugins.md"


@pytest.fixture
def pair(pair_with, tmp_path, monkeypatch):
    """With the manual's example."""
    example = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[0]
    (tmp_path / "manuals_rules.py").write_text(example)
    monkeypatch.syspath_prepend(tmp_path)
    return pair_with(plugins=("manuals_rules",), imagined_radius_m=1.0)


def test_a_plugin_adds_a_game(pair):
    home, east, _ = pair.name_spots()
    assert len(pair.bob.ask(9, "what-is-between").words) == 2
    between = pair.play("what-is-between", home, east)
    assert between.invented and pair.bob.is_imagined(between.word)
    assert pair.meanings(WordKind.TOPONYM, between.word) == [pytest.approx([2, 0])] * 2


def test_a_plugin_changes_what_a_word_is_taken_to_mean(pair):
    [word] = {pair.play(Game.WHERE_ARE_WE, spot=spot).word for spot in (0, 0, 3)}
    assert pair.meanings(WordKind.TOPONYM, word)[0] == pytest.approx([0, 0])  # not the mean


def test_a_topic_may_be_of_numpys_types(pair):
    for player in pair.players:
        player.rules.games["gap"] = Naming((TOPONYM,), DISTANCE, np.linalg.norm)
        player.rules.games["beside"] = Naming((TOPONYM,), TOPONYM, lambda at: np.add(at, 9))
    _, east, _ = pair.name_spots()
    assert pair.play("gap", east).word and pair.play("beside", east).word
    stored = msgspec.json.encode(list(pair.ann.journal.values()))
    assert msgspec.json.decode(stored, type=list[Entry]) == list(pair.ann.journal.values())


@pytest.mark.parametrize("name", ["no_such_module", "math", "", ".relative"])
def test_a_plugin_that_is_not_one_is_named(pair_with, name):
    with pytest.raises(UserError, match=f"plugin '{name}'"):
        pair_with(plugins=(name,))

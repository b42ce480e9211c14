import dataclasses
import json

import msgspec
import pytest

from lingodroids.errors import UserError
from lingodroids.tools.onecommon.selfplay import selfplay


def test_the_shipped_agents_agree_on_dots_in_english(scenarios, tmp_path, reader):
    """Guessing would win one game in ten, and three of six once in sixty tries."""
    selfplay(scenarios, out=tmp_path, workers=1)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["success"]["games"] == 6
    assert summary["success"]["won"] >= 3
    assert "time limit" not in summary["endings"]  # as follows a move that broke a rule
    assert summary["tokens_per_utterance"] > 3
    for line in (tmp_path / "games.jsonl").read_text().splitlines():
        assert not any(
            map(str.isdigit, "".join(turn["text"] for turn in json.loads(line)["turns"]))
        )


def test_a_reader_without_referents_cannot_play(scenarios, tmp_path, reader):
    schooling = msgspec.structs.replace(reader.schooling, referents=False)
    dataclasses.replace(reader, schooling=schooling).save(tmp_path / "reader.npz")
    with pytest.raises(UserError, match="knows no phrases"):
        selfplay(scenarios, out=tmp_path / "run", reader=tmp_path)
    assert not (tmp_path / "run").exists()

import csv
import json
import shutil
from pathlib import Path

import pytest

from lingodroids.errors import UserError
from lingodroids.host.agenda import Stage
from lingodroids.tools.study import attempt, pools
from lingodroids.tools.study.command import study

STUDY = """
seeds = [3]
[settings]
world = "den.toml"
experiment.stages = ["exploration", "initial"]
experiment.exploring_limit_s = 5.0
experiment.games = { where_are_we = 1, initial_go_to = 0 }
[variants.trunk]
"""
BRANCH = """
[variants.branch]
from = "trunk"
stage = "initial"
baseline = "trunk"
experiment.games.initial_go_to = 1
"""


def test_a_study_is_cut_short_resumed_and_extended(tmp_path, monkeypatch, capsys):
    """The runs are made in this process, which spares three of them their start-up."""
    made = []

    def attempt_here(_, work, folders, locks):
        made.append(folders[0].name.partition("_")[0])
        work(*folders)
        if len(made) == 1:  # as if killed on the brink of its end
            (folders[0] / "summary.json").unlink()
        return attempt.Ending("killed" if len(made) == 1 else "", "")

    monkeypatch.setattr(pools, "attempt", attempt_here)
    monkeypatch.setattr("signal.signal", lambda *_: None)  # which only the main thread may call
    monkeypatch.setattr("lingodroids.host.report._figures", lambda *_: ())
    monkeypatch.setattr("lingodroids.host.comparison.PLOTTED", ())
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).parents[2] / "sim" / "worlds" / "den.toml", tmp_path)
    file, folder = Path("mine.toml"), Path("runs/mine")

    def rows():
        return list(csv.DictReader((folder / "runs.csv").read_text().splitlines()))

    file.write_text(STUDY)
    with pytest.raises(SystemExit, match="tries the rest again"):
        study(file)
    assert [(row["status"], row["problem"]) for row in rows()] == [("failed", "killed")]
    study(file)
    file.write_text(STUDY + BRANCH)
    study(file)

    assert made == ["trunk-seed-3", "trunk-seed-3", "branch-seed-3"]
    trunk, branch = rows()
    assert [(row["resumed"], row["initial_games"]) for row in rows()] == [("1", "0"), ("1", "1")]
    games = [(folder / row["folder"] / "games.csv").read_text() for row in (trunk, branch)]
    assert games[0] == games[1]
    assert games[0].count(Stage.EXPLORATION) == 1
    assert json.loads((folder / branch["folder"] / "summary.json").read_text())["complete"]
    assert [path.read_text() for path in folder.glob("earlier/*/study.toml")] == [STUDY]
    assert "branch less trunk" in capsys.readouterr().out
    with pytest.raises(UserError, match="something other than a study"):
        study(file, out=tmp_path)

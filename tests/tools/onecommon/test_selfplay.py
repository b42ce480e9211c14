import json
import signal
from pathlib import Path

import pytest

from lingodroids.dialogue.onecommon.corpus import read_lines
from lingodroids.dialogue.onecommon.task import read_scenarios
from lingodroids.dialogue.onecommon.transcripts import read_transcripts
from lingodroids.errors import UserError
from lingodroids.host.onecommon.results import Results
from lingodroids.tools.onecommon import selfplay as command


@pytest.fixture
def selfplay(scripted, scenarios, monkeypatch, tmp_path):
    monkeypatch.setattr(command, "Trained", scripted.Agent)

    def selfplay(name, **options):
        command.selfplay(scenarios, out=tmp_path / name, **options)
        return games_in(tmp_path / name)

    return selfplay


def games_in(folder):
    return [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]


def test_every_file_tells_of_the_same_games(selfplay, scenarios, tmp_path, capsys):
    (tmp_path / "short.toml").write_text("[rules]\nmax_turns = 1")
    games = selfplay("run", workers=1, settings=tmp_path / "short.toml")
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    transcripts = read_transcripts(tmp_path / "run" / "transcripts.json")
    lines = iter(read_lines(tmp_path / "run" / "lines.txt", labelled=True))
    wins = {"4": [], "5": [], "6": []}
    for game, scenario, transcript in zip(
        games, read_scenarios(scenarios), transcripts, strict=True
    ):
        [turn] = transcript.turns
        assert game == {
            "uuid": scenario.uuid,
            "turns": [{"agent": turn.agent, "text": turn.data}],
            "selected": [view[next(lines).selected].id for view in scenario.views],
        }
        assert transcript.won == (game["selected"][turn.agent] in scenario.shared)
        wins[str(len(scenario.shared))].append(transcript.won)
    assert 0 < summary["success"]["won"] < 6
    for shared, success in summary["by_shared_dots"].items():
        assert (success["won"], success["games"]) == (sum(wins[shared]), len(wins[shared]))
    assert summary["utterances_per_game"] == 1
    assert 7 <= summary["tokens_per_utterance"] <= 9
    assert 0 < summary["mean_reply_s"] <= summary["slowest_reply_s"]
    assert f"4 shared dots: {sum(wins['4'])} of 3 won" in capsys.readouterr().out


def test_the_seed_alone_decides_the_games(selfplay, tmp_path):
    games = selfplay("one", workers=1, seed=5)
    assert {game["turns"][0]["agent"] for game in games} == {0, 1}
    assert selfplay("pool", workers=2, settings=tmp_path / "one" / "settings.toml") == games
    assert selfplay("udp", udp=True, seed=5) == games
    assert selfplay("few", workers=1, seed=5, limit=2) == games[:2]
    assert selfplay("other", workers=1) != games


def test_ctrl_c_keeps_the_finished_games(selfplay, monkeypatch, tmp_path):
    def add(results, played, add=Results.add):
        if results.transcripts:
            signal.raise_signal(signal.SIGINT)
        add(results, played)

    monkeypatch.setattr(Results, "add", add)
    with pytest.raises(SystemExit, match="the 2 games so far"):
        selfplay("run", workers=1)
    assert len(games_in(tmp_path / "run")) == 2
    assert len(read_transcripts(tmp_path / "run" / "transcripts.json")) == 2
    assert not json.loads((tmp_path / "run" / "summary.json").read_text())["complete"]


def test_a_killed_worker_is_explained(selfplay):
    with pytest.raises(UserError, match="fewer --workers"):
        selfplay("run", workers=2, reader=Path("fatal"))


@pytest.mark.parametrize(
    ("options", "settings", "cure"),
    [
        ({"limit": 0}, "", "from 1"),
        ({"udp": True, "workers": 2}, "", "Leave out --workers"),
        ({"seed": -1}, "", "seed"),
        ({}, "[rules]\nlimit_s = 10", "must be over"),
        ({}, "[rules]\nmax_turn = 10", "max_turns"),
    ],
)
def test_a_mistake_is_explained_before_anything_is_written(
    selfplay, tmp_path, options, settings, cure
):
    (tmp_path / "given.toml").write_text(settings)
    with pytest.raises(UserError, match=cure):
        selfplay("run", settings=tmp_path / "given.toml", **options)
    assert not (tmp_path / "run").exists()

import csv
import json
import os
import signal

import pytest

from lingodroids.dialogue.dyad.messages import VOCABULARY, Care
from lingodroids.dialogue.dyad.training import Training
from lingodroids.errors import UserError
from lingodroids.host.console.server import Console
from lingodroids.runlog import read_log
from lingodroids.tools.dyad import command, study
from lingodroids.tools.study.runner import Ledger

TINY = """
[task]
needs = 2
rounds = 2
[agents]
hidden = 6
[learning]
epochs = 120
rate = 0.03
"""


def run_here(jobs, folder, scheduler, workers):
    """In place of the runner, whose processes would each compile afresh."""
    homes = {job.name: folder / job.name for job in jobs}
    for job in jobs:
        homes[job.name].mkdir(parents=True)
        job.work(homes[job.name])
    return Ledger(homes)


def test_a_study_learns_and_a_stopped_run_resumes_to_the_same_end(tmp_path, monkeypatch):
    file, folder, stopped = (tmp_path / name for name in ("tiny.toml", "study", "stopped"))
    file.write_text(TINY)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(study, "run_jobs", run_here)
    command.study(conditions=["dialogue"], seeds=2, settings=file, out=folder)
    with (folder / "runs.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert [row["seed"] for row in rows] == ["1", "2"]
    for row in rows:
        assert -200 < float(row["median_return"]) <= float(row["informed_return"])  # from -480
    assert len(list(folder.glob("figures/*.png"))) == 5
    with pytest.raises(UserError, match="other settings"):
        command.study(out=folder)

    def step_until_interrupted(self, step=Training.step):
        step(self)
        if self.epoch == 50:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Training, "step", step_until_interrupted)
    monkeypatch.setattr("lingodroids.dialogue.dyad.figures.draw_all", lambda *_: None)
    with pytest.raises(SystemExit, match="--resume"):
        command.train(settings=file, seed=2, out=stopped)
    assert not (stopped / "summary.json").exists()
    command.train(resume=stopped)
    resumed, straight = (
        json.loads((each / "summary.json").read_text()) | {"cpu_s": 0}
        for each in (stopped, folder / "runs" / "dialogue seed 2")
    )
    assert resumed == straight


def test_a_verdict_needs_its_whole_interval_on_one_side():
    returns = {
        "dialogue-half": [-700, -720, -740],
        "one-sided-half": [-690, -730, -760],
        "dialogue": [-550, -560, -570],
        "one-sided": [-500, -501, -502],
        "none": [-1100, -1120, -1140],
    }
    half, whole, silent = study.verdicts(returns)
    assert half.startswith("dialogue-half cannot be told from one-sided-half")
    assert whole.startswith("dialogue loses to one-sided")
    assert silent.startswith("dialogue beats none: 0.500 times the cost")
    assert not list(study.verdicts({"dialogue": [-550], "none": [-870]}))


def test_two_processes_play_what_one_does_and_show_it(tmp_path, capsys, monkeypatch):
    shown = []
    monkeypatch.setattr(Console, "say", lambda _, exchange: shown.append(exchange))
    command.play(episodes=2, console=True, pause=0, out=tmp_path / "two")
    printed = capsys.readouterr().out
    command.play(episodes=2, in_process=True, out=tmp_path / "one")
    assert capsys.readouterr().out == printed
    two, one = ((tmp_path / name / "episodes.csv").read_text() for name in ("two", "one"))
    assert two == one
    log = read_log(tmp_path / "two" / "caregiver" / "log.mcap", VOCABULARY)
    actions = [str(record.action) for _, record in log if isinstance(record, Care)]
    assert len(actions) == 40
    assert actions == [row["action"] for row in csv.DictReader(two.splitlines()) if row["action"]]
    deeds = [each.turns[1].says[-1] for each in shown if each.turns]
    assert [deed.split()[-1].replace("nothing", "0") for deed in deeds] == actions


@pytest.mark.parametrize(
    ("call", "options", "cure"),
    [
        (command.train, {"shocks": 5}, "task.shocks"),
        (command.train, {"resume": "runs", "seed": 0}, "--resume alone"),
        (command.study, {"seeds": 0}, "--seeds from 1"),
        (command.play, {"role": "child"}, "Give all four"),
        (command.play, {"pause": float("nan")}, "--pause"),
    ],
)
def test_mistakes_are_explained(call, options, cure):
    with pytest.raises(UserError, match=cure):
        call(**options)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("lingodroids.tools.jax_setup.find_spec", lambda _: None)
    with pytest.raises(UserError, match=r"lingodroids\[dialogue\]"):
        command.play()

"""Kills at the worst moments, in a small room. benchmarks/kills.py does it a hundred times."""

import csv
import math
import shutil
from pathlib import Path

import pytest

from lingodroids.errors import UserError
from lingodroids.games.messages import Entry
from lingodroids.host.agenda import Stage
from lingodroids.host.journal import GamePlayed, Interrupted, OrderGiven, Trouble
from lingodroids.host.run_folder import RunFolder, read_journal
from lingodroids.messages import HOST, SEARCHING, Game, Part
from lingodroids.onboard.past import Attended
from lingodroids.onboard.replay import replay
from lingodroids.runlog import read_log
from lingodroids.sim import recipes
from lingodroids.sim.faults import Fault
from lingodroids.sim.resume import Offshoot, reopen, run_from
from lingodroids.sim.simulation import Simulation

DEN = str(Path(__file__).parent / "worlds" / "den.toml")
GAMES = {"where_are_we": 3, "initial_go_to": 1, "final_go_to": 0}
GAMES |= dict.fromkeys(("how_far", "what_direction", "where_is_there"), 0)
EXPERIMENT = {"games": GAMES, "exploring_limit_s": 50.0, "stages": ["exploration", "initial"]}


class PowerCut(Exception):
    pass


class Sabotaged(Simulation):
    """Each blow waits for its record to be stored, and falls before the step's mail is sent."""

    blows = ()

    def _store(self, name, now, records):
        super()._store(name, now, records)
        if self.blows and any(self.blows[0][0](record) for record in records):
            (_, kind, victims), *self.blows = self.blows
            if kind == "power cut":
                raise PowerCut
            for victim in victims or [name]:
                self.lockstep.faults.schedule.append(Fault(kind, victim, now, 3.0))
                if kind == "killed":
                    self.lockstep.kill(victim)
            self.lockstep.faults.advance(now)


def a(kind):
    return lambda record: isinstance(record, kind)


def a_go_to_entry(record):
    return isinstance(record, Entry) and record.response.request.kind == Game.GO_TO


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def logged(folder, kind):
    return [record for _, record in read_log(folder / "log.mcap", [kind])]


@pytest.fixture(scope="module", autouse=True)
def no_reports():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(RunFolder, "conclude", lambda *_: None)
        yield


@pytest.fixture(scope="module")
def battered(no_reports, tmp_path_factory):
    """A finished run, its summary, and a copy of its folder as the power cut left it."""
    folder, cut = tmp_path_factory.mktemp("run"), tmp_path_factory.mktemp("cut") / "run"
    flags = {"seed": 3, "world": DEN, "experiment": EXPERIMENT, "robot": {"record": True}}
    first = Sabotaged(recipes.compose(None, flags))
    first.blows = [
        (a(Entry), "killed", []),  # the speaker, who alone knows that the game was played
        (a(Attended), "killed", [HOST]),
        (a(GamePlayed), "killed", [HOST]),
        (a(Entry), "power cut", []),  # the hearer too must remember where it stood
    ]
    with pytest.raises(PowerCut):
        first.run(folder)
    shutil.copytree(folder, cut)
    second = Sabotaged(reopen(folder).settings)
    second.blows = [(a_go_to_entry, "battery-swapped", ["beta"])]
    summary = second.run(folder)
    assert not second.blows
    return folder, summary, cut


def test_no_game_is_lost_or_played_twice(battered):
    folder, summary, _ = battered
    played = [record.response for record in logged(folder / HOST, GamePlayed)]
    assert [int(row["game"]) for row in rows(folder / "games.csv")] == [1, 2, 3]
    for robot in ("alpha", "beta"):
        *named, go_to = logged(folder / robot, Entry)
        assert [entry.response for entry in named] == played
        assert a_go_to_entry(go_to) and all(entry.meaning for entry in named)
    assert summary.truth["meetings"] >= 3
    assert summary.truth["farthest_meeting_m"] < 1.75


def test_a_carried_robot_finds_itself_and_its_go_to_game_is_played_again(battered):
    folder, summary, _ = battered
    journal = [record for _, record in read_journal(folder)]
    *_, cut_short = (record for record in journal if isinstance(record, Interrupted))
    assert (cut_short.order.kind, cut_short.reason) == (Game.GO_TO, "beta restarted")
    after = journal[journal.index(cut_short) :]
    assert Trouble("beta", SEARCHING) in after
    parting, again, *_ = (record.order for record in after if isinstance(record, OrderGiven))
    assert isinstance(parting, Part) and again.game == cut_short.order.game
    assert [row["outcome"] for row in rows(folder / "goto.csv")] == ["both_met"]
    assert max(summary.truth["map_error_m"].values()) < 0.1
    assert summary.truth["collisions"] == 0


def test_each_life_replays_to_the_same_decisions_map_and_words(battered):
    lives = list(replay(battered[0] / "beta"))
    assert len(lives) >= 3 and sum(life.games for life in lives) == 4
    assert all(life.steps and life.is_same for life in lives)
    assert lives[-1].is_map_same


def test_a_replay_shows_where_other_code_decides_otherwise(battered, monkeypatch):
    monkeypatch.setattr("lingodroids.onboard.navigator.REPLAN_S", 0.3)
    monkeypatch.setattr("lingodroids.mapping.perception.KEY_FRAME_TURN", 0.3)
    life = next(replay(battered[0] / "alpha"))
    assert life.differing_steps and life.is_map_same is False
    _, then, now = life.differences[0]
    assert then != now


def test_a_new_run_starts_at_a_stage_with_the_earlier_words_and_bodies(battered, tmp_path):
    folder, _, _ = battered
    changes = {"experiment": {"games": {"initial_go_to": 2, "where_are_we": 9}}}
    summary = run_from(folder, "initial", tmp_path, changes | {"robot": {"record": False}})
    assert rows(tmp_path / "games.csv") == rows(folder / "games.csv")
    assert (summary.go_to["initial"].games, summary.go_to["initial"].met) == (2, 2)
    assert reopen(tmp_path).settings.experiment.games.where_are_we == 3
    track = [
        [float(each) for each in line.split()[:3]]
        for line in (tmp_path / "truth/beta.tum").read_text().splitlines()
    ]
    assert max(map(math.dist, track, track[1:], strict=False)) < 0.5  # seconds and metres


@pytest.mark.parametrize(
    ("stage", "changes", "cause"),
    [
        (Stage.EXPLORATION, {}, "Nothing in"),
        (Stage.INITIAL, {}, "did not finish its exploration stage"),
        (Stage.INITIAL, {"world": "office"}, "another world"),
    ],
)
def test_a_start_that_cannot_be_made_is_refused(battered, stage, changes, cause):
    with pytest.raises(UserError, match=cause):
        Offshoot.plan(battered[2], stage, changes)


@pytest.mark.parametrize(("lost", "cause"), [("map.npz", "older than"), ("log.mcap", "lack games")])
def test_a_robot_without_its_map_or_its_words_does_not_carry_on(battered, tmp_path, lost, cause):
    folder = shutil.copytree(battered[2], tmp_path / "run")
    for robot in ("alpha", "beta"):
        (folder / robot / lost).unlink()
    with pytest.raises(UserError, match=cause):
        reopen(folder).run(folder)

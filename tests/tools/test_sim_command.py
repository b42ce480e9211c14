import csv
import json
import math
import shutil
import signal
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from lingodroids.games.messages import Entry
from lingodroids.host.journal import RECORDS
from lingodroids.host.summary import read_summary
from lingodroids.host.tables import COLUMNS, Tables
from lingodroids.runlog import read_log
from lingodroids.sim.recipes import compose
from lingodroids.sim.world import BUILT_IN, World, read_floor_plan
from lingodroids.tools.analysis.stored_run import StoredRun

ROBOTS = ("alpha", "beta")
FILES = {
    *("settings.toml", *COLUMNS, "summary.json", "report.html", "host/log.mcap", "truth/log.mcap"),
    *(f"truth/{robot}.tum" for robot in ROBOTS),
    *(
        f"{robot}/{name}"
        for robot in ROBOTS
        for name in ("log.mcap", "trajectory.tum", "map.npz", "lexicons.json")
    ),
}
BRIEF = """
[experiment]
temperature = 1000  # so that three meetings name three places, which what-direction needs
exploring_limit_s = 25
go_to_limit_s = 45
[experiment.games]
where_are_we = 4
initial_go_to = 1
how_far = 3
what_direction = 3
where_is_there = 3
final_go_to = 1
"""


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def files(folder):
    found = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    return {name for name in found if "/maps/" not in name}


@pytest.fixture(scope="module")
def quick(run, tmp_path_factory):
    """A quick run in a copy of the office, and what it printed."""
    home = tmp_path_factory.mktemp("home")
    shutil.copy(BUILT_IN["office"], home / "my büro.toml")
    result = run("sim", "--quick", "--seed", 11, "--world", "my büro.toml", cwd=home)
    assert result.returncode == 0, result.stderr
    (home / "my büro.toml").unlink()
    [folder] = (home / "runs").iterdir()
    return folder, result


def test_it_plays_all_five_stages_and_leaves_the_whole_folder(quick):
    folder, result = quick
    assert files(folder) == FILES | {"world/my büro.toml"}
    kinds = ("where-are-we", "how-far", "what-direction", "where-is-there")
    assert Counter(row["kind"] for row in rows(folder / "games.csv")) == dict.fromkeys(kinds, 10)
    assert Counter(row["stage"] for row in rows(folder / "goto.csv")) == {"initial": 5, "final": 5}
    assert json.loads((folder / "summary.json").read_text())["complete"]
    assert "38 of 50" in result.stdout
    assert "Stage 5 of 5" in result.stderr


def test_robots_start_apart_and_every_claimed_meeting_is_true(quick):
    folder, _ = quick
    tracks = [np.loadtxt(folder / "truth" / f"{robot}.tum") for robot in ROBOTS]
    world = World(read_floor_plan("office"))
    world.open_doors()

    def places(time):
        return [[np.interp(float(time), t[:, 0], t[:, axis]) for axis in (1, 2)] for t in tracks]

    go_tos = rows(folder / "goto.csv")
    met = [row["end_s"] for row in go_tos if row["outcome"] in ("both_met", "one_met")]
    named = [row["time_s"] for row in rows(folder / "games.csv") if row["kind"] == "where-are-we"]
    assert len(met) >= 6
    assert max(math.dist(*places(time)) for time in met + named) <= 1.75
    assert not any(world.obstruction(*places(time))[0] for time in met + named)
    assert min(math.dist(*places(row["start_s"])) for row in go_tos) > 1.5


@pytest.fixture
def briefly(call, tmp_path):
    """Play all five stages in a world, with a few games in each."""

    def briefly(world):
        (tmp_path / "brief.toml").write_text(BRIEF)
        result = call("sim", "--settings=brief.toml", "--world", world, "--out=run", cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        assert [row["stage"] for row in rows(tmp_path / "run/goto.csv")] == ["initial", "final"]
        return tmp_path / "run"

    return briefly


def test_the_folder_alone_gives_the_same_bytes_again(briefly, run, tmp_path):
    world = Path(shutil.copy(Path(__file__).parents[1] / "sim/worlds/den.toml", tmp_path))
    folder, again = briefly(world), tmp_path / "again"
    world.unlink()
    assert len({row["kind"] for row in rows(folder / "games.csv")}) == 4
    assert run("sim", "--settings", folder / "settings.toml", "--out", again).returncode == 0
    for name in (*COLUMNS, "settings.toml", "truth/alpha.tum", "beta/trajectory.tum"):
        assert (again / name).read_bytes() == (folder / name).read_bytes()


def test_the_journals_rebuild_the_tables_and_the_lexicons(quick, tmp_path):
    folder, _ = quick
    with Tables(tmp_path, ROBOTS, compose(folder / "settings.toml", {}).language) as tables:
        for _, record in read_log(folder / "host" / "log.mcap", RECORDS):
            tables.add(record)
    for name in COLUMNS:
        assert (tmp_path / name).read_bytes() == (folder / name).read_bytes()
    logged = [entry.response.word for _, entry in read_log(folder / "beta" / "log.mcap", [Entry])]
    saved = json.loads((folder / "beta" / "lexicons.json").read_text())["entries"]
    assert logged == [entry["response"]["word"] for entry in saved]


def test_the_logs_rebuild_the_summary(quick):
    folder, _ = quick
    rebuilt, _ = StoredRun(folder).score()
    assert replace(rebuilt, wall_s=0) == replace(read_summary(folder), wall_s=0)


def test_an_interrupted_run_still_leaves_every_file(launch, tmp_path):
    with launch("sim", "--out", tmp_path) as process:
        next(line for line in process.stderr if "Stage 1" in line)
        process.send_signal(signal.SIGINT)
        assert "Stopped early" in process.stderr.read()
    assert process.returncode == 1
    assert files(tmp_path) == FILES
    assert not json.loads((tmp_path / "summary.json").read_text())["complete"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--world", "attic"], "office"),
        (["--world", "gone.map"], "gone.map"),
        (["--seed", "-1"], "seed"),
        (["--recipe", "best"], "improved"),
        (["--settings", "typo.toml"], "`temperature`"),
        (["--out", "."], "not empty"),
        (["--out", "typo.toml"], "typo.toml"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(call, tmp_path, arguments, cause):
    (tmp_path / "typo.toml").write_text("[experiment]\ntemprature = 0.2\n")
    result = call("sim", *arguments, cwd=tmp_path)
    assert result.returncode != 0
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert (result.stdout, [path.name for path in tmp_path.iterdir()]) == ("", ["typo.toml"])


def test_it_runs_to_the_end_on_a_real_floor_plan(briefly, shared):
    assert read_summary(briefly(shared / "pioneer" / "maps" / "office.map")).complete

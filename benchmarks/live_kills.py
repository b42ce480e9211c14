"""SIGKILL the robots and the host of a live run, resume it, audit it and replay it.

python benchmarks/live_kills.py OUT
"""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from lingodroids.errors import UserError
from lingodroids.games.messages import Entry
from lingodroids.host.journal import GamePlayed, Interrupted, OrderGiven
from lingodroids.host.run_folder import JOURNAL, create_run_folder, read_journal
from lingodroids.messages import Explore, Game
from lingodroids.runlog import LOG, read_log

COMMAND = [sys.executable, "-m", "lingodroids.tools.cli"]
WORLD = Path(__file__).resolve().parents[1] / "tests/sim/worlds/den.toml"
SETTINGS = f"""world = "{WORLD}"
[experiment]
exploring_limit_s = 45
[experiment.games]
where_are_we = 4
initial_go_to = 2
how_far = 3
what_direction = 3
where_is_there = 3
final_go_to = 1
"""
# Whom to kill, and how many seconds after the first journal record that fits
PLAN = (
    ("alpha", 25, lambda r: isinstance(r, OrderGiven) and isinstance(r.order, Explore)),
    ("beta", 0, lambda r: isinstance(r, GamePlayed)),
    ("host", 0, lambda r: isinstance(r, GamePlayed) and r.order.game == 3),
    ("alpha", 2, lambda r: getattr(getattr(r, "order", None), "kind", "") == Game.GO_TO),
    ("host", 0, lambda r: isinstance(r, OrderGiven) and r.stage == "generative"),
    ("beta", 10, lambda r: isinstance(r, OrderGiven) and r.stage == "further-exploration"),
)


def start(*words):
    command = [*COMMAND, "sim", "--live", *map(str, words)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


def robots_of(host):
    children = Path(f"/proc/{host.pid}/task/{host.pid}/children").read_text().split()
    return {Path(f"/proc/{pid}/cmdline").read_text().split("\0")[5]: int(pid) for pid in children}


def main(out):
    run, settings = create_run_folder(out) / "run", out / "settings.toml"
    settings.write_text(SETTINGS)
    host = start("--record", "--settings", settings, "--out", run)
    for victim, delay, fits in PLAN:
        while not ((run / JOURNAL).exists() and any(fits(r) for _, r in read_journal(run))):
            if host.poll() is not None:
                raise UserError("The run ended before the last kill.")
            time.sleep(0.05)
        time.sleep(delay)
        print(f"SIGKILL: {victim}", flush=True)
        if victim == "host":
            host.kill()
            host.wait()
            time.sleep(5)  # the robots' programs lose their simulator, and end
            host = start("--resume", run)
        else:
            os.kill(robots_of(host)[victim], signal.SIGKILL)
    print("Exit status:", host.wait())

    summary = json.loads((run / "summary.json").read_text())
    print("Complete:", summary["complete"], summary["truth"])
    for name in ("games.csv", "goto.csv"):
        rows = csv.DictReader((run / name).read_text().splitlines())
        print(name, [(row["game"], row.get("response", row.get("outcome"))) for row in rows])
    for robot in ("alpha", "beta"):
        said = (entry.response for _, entry in read_log(run / robot / LOG, [Entry]))
        print(robot, [(each.request.game, each.word) for each in said])
    print(
        [
            (type(r.order).__name__, r.reason)
            for _, r in read_journal(run)
            if isinstance(r, Interrupted)
        ]
    )
    subprocess.run([*COMMAND, "replay", run], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

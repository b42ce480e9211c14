"""Kill the host, a robot or everything, in every stage of quick runs, and audit what is left.

    python benchmarks/kills.py FOLDER [SEED...] [--no-laser] [--robots N]

Each life of a run is a process of its own, so that a power cut is a real SIGKILL.
"""

import csv
import json
import multiprocessing
import os
import signal
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import cyclopts
import msgspec
import numpy as np

from lingodroids.core import Message
from lingodroids.games.messages import Entry
from lingodroids.host.agenda import Stage
from lingodroids.host.director import Director
from lingodroids.host.journal import GamePlayed, GoToPlayed, Interrupted, Trouble
from lingodroids.host.run_folder import create_run_folder, read_journal
from lingodroids.messages import HOST, SEARCHING, Game, Survey
from lingodroids.onboard.past import Attended
from lingodroids.runlog import LOG, read_log
from lingodroids.seeds import stream
from lingodroids.sim import recipes
from lingodroids.sim.faults import Fault
from lingodroids.sim.resume import read_settings
from lingodroids.sim.simulation import Simulation

KILLS_PER_STAGE = 4
BLOWS = ("host", "robot", "battery", "power")
MEAN_WAIT_S = dict(zip(Stage, (150, 30, 3, 40, 40), strict=True))
CRUCIAL = Entry | Attended | GamePlayed | GoToPlayed


class Sabotaged(Simulation):
    """Half the blows fall at any moment, and half as a game is about to be or has been stored."""

    def __init__(self, folder: Path) -> None:
        super().__init__(read_settings(folder))
        self._notes = folder / "sabotage.jsonl"
        self._kills = Counter(note["stage"] for note in notes(folder) if "blow" in note)
        self._due: float | None = None

    def strike(self, director: Director) -> bool:
        lockstep, task = self.lockstep, director.task
        is_whole = all(map(lockstep.is_running, (HOST, *lockstep.names)))
        if not task or not is_whole or self._kills[task.stage] >= KILLS_PER_STAGE:
            return True
        if self._due is None:
            rng = self._rng = stream(self.settings.seed, "sabotage", str(self._kills.total()))
            self._stage, self._due = (
                task.stage,
                lockstep.now + rng.exponential(MEAN_WAIT_S[task.stage]),
            )
            self._moment = str(rng.choice(["any", "before", "after"], p=[0.5, 0.2, 0.3]))
            self._blow, self._robot = str(rng.choice(BLOWS)), str(rng.choice(lockstep.names))
        is_last_chance = isinstance(task.order, Survey) and director.underway
        if is_last_chance or (self._moment == "any" and lockstep.now >= self._due):
            self._kill(HOST if self._blow == "host" else self._robot, "any")
        return True

    def _store(self, name: str, now: float, records: Sequence[Message]) -> None:
        crucial = [record for record in records if isinstance(record, CRUCIAL)]
        is_due = crucial and self._due is not None and now >= self._due and self._moment != "any"
        is_due = is_due and (self._blow == "power" or (self._blow == "host") == (name == HOST))
        if not (is_due and self._moment == "before"):
            super()._store(name, now, records)
            for record in crucial:
                self._note(stored=msgspec.to_builtins(record))
        if is_due:
            self._kill(name, self._moment)

    def _kill(self, name: str, moment: str) -> None:
        lockstep, self._due = self.lockstep, None
        self._kills[self._stage] += 1
        self._note(blow=self._blow, stage=self._stage, moment=moment, time=lockstep.now, name=name)
        if self._blow == "power":
            os.kill(os.getpid(), signal.SIGKILL)
        if self._blow == "battery":
            self.office.swap_battery(name, self._rng)
        lockstep.kill(name)
        down_s = self._rng.uniform(0.5, 20)
        lockstep.faults.schedule.append(Fault("killed", name, lockstep.now, down_s))
        lockstep.faults.advance(lockstep.now)

    def _note(self, **note: object) -> None:
        with self._notes.open("a") as file:
            print(json.dumps(note), file=file)


def notes(folder: Path) -> list[dict]:
    path = folder / "sabotage.jsonl"
    return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


def live(folder: Path) -> None:
    simulation = Sabotaged(folder)
    simulation.run(folder, simulation.strike)


def audit(folder: Path) -> dict[str, object]:
    """A game is finished once its speaker has stored it, or a go-to game once the host has."""
    settings, summary = read_settings(folder), json.loads((folder / "summary.json").read_text())
    stored = [note["stored"] for note in notes(folder) if "stored" in note]
    said = [each["response"] for each in stored if each["type"] == "Entry"]
    said = [each for each in said if each["word"] and each["request"]["kind"] != Game.GO_TO]
    finished = {(each["request"]["game"], each["word"]) for each in said}
    finished |= {(e["order"]["game"], e["speaker"]["word"]) for e in stored if "imagined" in e}
    games, go_tos = (rows(folder / name) for name in ("games.csv", "goto.csv"))
    listed = [(int(row["game"]), row.get("response", row.get("word"))) for row in games + go_tos]
    unlearned = 0
    for robot in settings.names:
        held = Counter(
            entry.response.request.game
            for _, entry in read_log(folder / robot / LOG, [Entry])
            if entry.meaning is not None or entry.response.request.kind != Game.WHERE_ARE_WE
        )
        own = (row for row in games if robot in (row["speaker"], row["hearer"]))
        unlearned += sum(held[int(row["game"])] != 1 for row in own)
    journal, truth = read_journal(folder), summary["truth"]
    replayed = (r for _, r in journal if isinstance(r, Interrupted) and hasattr(r.order, "kind"))
    return {
        "complete": summary["complete"],
        "games": len(listed),
        "lost": len(finished - set(listed)),
        "duplicated": len(listed) - len({game for game, _ in listed}),
        "not once in a player's journal": unlearned,
        "go-to games played again": sum(each.order.kind == Game.GO_TO for each in replayed),
        "met": f"{sum(row['outcome'] in ('both_met', 'one_met') for row in go_tos)}/{len(go_tos)}",
        "farthest meeting": round(truth["farthest_meeting_m"], 2),
        "map error": round(max(truth["map_error_m"].values()), 3),
        "collisions": truth["collisions"],
        "fastest collision": truth["fastest_collision_m_per_s"],
    }


def searches(folder: Path) -> list[float]:
    """How long each took, for a robot that was not where it had stopped."""
    began, seconds = {}, []
    for time, record in read_journal(folder):
        if isinstance(record, Trouble):
            if record.problem == SEARCHING:
                began[record.who] = time
            elif (start := began.pop(record.who, None)) and not record.problem:
                seconds.append(time - start)
    return [each for each in seconds if each > 5]


def rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def main(folder: Path, *seeds: int, no_laser: bool = False, robots: int = 2) -> None:
    blows, seconds = [], []
    for seed in seeds or range(701, 706):
        run = create_run_folder(folder / str(seed))
        flags = {"seed": seed, "robots": robots, "robot": {"laser": not no_laser}}
        Simulation(recipes.quick(recipes.compose(None, flags))).save_settings(run)
        status = -signal.SIGKILL
        while status == -signal.SIGKILL:
            life = multiprocessing.get_context("fork").Process(target=live, args=[run])
            life.start()
            life.join()
            status = life.exitcode
        print(seed, audit(run), flush=True)
        blows += [note for note in notes(run) if "blow" in note]
        seconds += searches(run)
    for key in ("stage", "blow", "moment"):
        print(f"{len(blows)} kills by {key}:", dict(Counter(each[key] for each in blows)))
    print(f"{len(seconds)} searches, median and longest:", np.percentile(seconds or 0, [50, 100]))


if __name__ == "__main__":
    cyclopts.run(main)

"""Carrying on from a simulated run's folder: where it stopped, or anew from one of its stages."""

from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lingodroids.errors import UserError
from lingodroids.host.agenda import Stage
from lingodroids.host.branch import Branch, branch_at, inherit
from lingodroids.host.run_folder import JOURNAL, create_run_folder
from lingodroids.host.summary import Summary
from lingodroids.onboard import storage
from lingodroids.runlog import read_log, write_log
from lingodroids.settings import convert, overlay
from lingodroids.sim import recipes, truth_log
from lingodroids.sim.lockstep import RUN
from lingodroids.sim.settings import RunSettings
from lingodroids.sim.simulation import Simulation
from lingodroids.sim.truth_log import TRUTH_LOG, built_with
from lingodroids.sim.world import read_floor_plan


def run_from(
    earlier: Path, stage: Stage | str, folder: Path, changes: dict[str, Any] | None = None
) -> Summary:
    """`sim --from` for programs. `changes` is a table as in a settings file."""
    start = Offshoot.plan(earlier, Stage(stage), changes or {})
    return start.plant(create_run_folder(folder)).run(folder)


def reopen(folder: Path) -> Simulation:
    """The simulation that carries on when it is run in this folder."""
    return Simulation(read_settings(folder), built_with(folder))


def read_settings(folder: Path) -> RunSettings:
    path = folder / "settings.toml"
    if not path.is_file():
        raise UserError(f"{folder} has no settings.toml. Give a run's folder.")
    if (folder / JOURNAL).exists() and built_with(folder) is None:
        raise UserError(
            f"{folder} has no {TRUTH_LOG}. If it is a field run, use `lingodroids host`."
        )
    return recipes.compose(path, {})


def check_maps_suit(old: RunSettings, new: RunSettings, earlier: object) -> None:
    fixed = {
        "world": read_floor_plan(new.world) == read_floor_plan(old.world),
        "recipe": new.recipe == old.recipe,
        "robots": new.robots == old.robots,
        "robot.laser": new.robot.laser == old.robot.laser,
        "robot.mapping": new.robot.mapping == old.robot.mapping,
    }
    if changed := [key for key, is_same in fixed.items() if not is_same]:
        raise UserError(f"The maps in {earlier} were made with another {changed[0]}. Keep it.")


class Offshoot(NamedTuple):
    """A new run from an earlier one's stage. Planning it finds mistakes, and writes nothing."""

    earlier: Path
    branch: Branch
    simulation: Simulation

    @classmethod
    def plan(
        cls, earlier: Path, stage: Stage, changes: dict[str, Any], quick: bool = False
    ) -> Offshoot:
        old = read_settings(earlier)
        new = convert(overlay(msgspec.to_builtins(old), changes), RunSettings, "The settings")
        new = recipes.quick(new) if quick else new
        check_maps_suit(old, new, earlier)
        new = msgspec.structs.replace(
            new, experiment=inherit(old.experiment, new.experiment, stage)
        )
        return cls(
            earlier, branch_at(earlier, old.experiment, stage), Simulation(new, built_with(earlier))
        )

    def plant(self, folder: Path) -> Simulation:
        """Fill an empty folder, as if the earlier run had lost its power at the stage's start."""
        earlier, branch, simulation = self
        for robot in simulation.office.pioneers:
            storage.branch(earlier / robot, branch.survey, folder / robot, RUN)
        truth = read_log(earlier / TRUTH_LOG, truth_log.RECORDS)
        write_log(folder / TRUTH_LOG, takewhile(lambda each: each[0] <= branch.time, truth))
        write_log(folder / JOURNAL, branch.journal)
        simulation.save_settings(folder)  # last, so that half a copy is not taken for a run
        return simulation

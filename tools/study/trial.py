"""One simulated run of a study, as a job for the runner."""

import hashlib
import importlib
import shutil
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

import lingodroids
from lingodroids import disk
from lingodroids.errors import UserError
from lingodroids.host.agenda import Stage
from lingodroids.sim.resume import Offshoot, reopen
from lingodroids.sim.settings import RunSettings
from lingodroids.sim.simulation import Simulation
from lingodroids.sim.world import BUILT_IN
from lingodroids.tools.narration import watching
from lingodroids.tools.study.design import Design
from lingodroids.tools.study.runner import Job

PROVENANCE = "provenance.json"
RUNNING_CODE = ("dtmf", "games", "host", "link", "mapping", "onboard", "sim")


class Trial(NamedTuple):
    settings: RunSettings
    world: bytes  # the file itself, which a worker on another machine cannot read
    stage: Stage | None


class Provenance(msgspec.Struct, frozen=True):
    version: int = 1
    code: tuple[str, ...] = ()  # a digest of each state of the source that had a part in the run
    resumed: bool = False


def run_name(condition: str, seed: int) -> str:
    return f"{condition}, seed {seed}"


def trials(design: Design) -> list[Job]:
    """Seed by seed, so that a study that is stopped early can still be paired."""
    conditions = design.conditions
    for each in conditions.values():
        Simulation(each.settings)  # finds mistakes in the world or a plugin before anything runs

    world_file = cache(_world_file)

    @cache
    def job(name: str, seed: int) -> Job:
        condition = conditions[name]
        path = condition.settings.world
        settings = replace(condition.settings, seed=seed, world=Path(path).name)
        trial = Trial(settings, world_file(path), condition.stage)
        sources = [trial.world, *map(_plugin_file, settings.language.plugins)]
        identity = (settings, condition.stage, [hashlib.sha256(each).digest() for each in sources])
        parent = job(condition.parent, seed) if condition.parent else None
        return Job(run_name(name, seed), partial(simulate, trial), identity, parent, design.resume)

    seeds = dict.fromkeys(seed for each in conditions.values() for seed in each.seeds)
    return [job(name, s) for s in seeds for name, each in conditions.items() if s in each.seeds]


def simulate(trial: Trial, folder: Path, parent: Path | None = None) -> None:
    with watching() as carry_on:
        if (folder / PROVENANCE).exists():
            simulation, past = reopen(folder), replace(read_provenance(folder), resumed=True)
        else:
            simulation = _begin(trial, folder, parent)
            past = read_provenance(parent) if parent else Provenance()
        code = tuple(dict.fromkeys((*past.code, code_digest())))
        disk.save(folder / PROVENANCE, msgspec.json.encode(replace(past, code=code)))
        if not simulation.run(folder, carry_on).complete:
            raise UserError("The run was stopped early.")


def _begin(trial: Trial, folder: Path, parent: Path | None) -> Simulation:
    shutil.rmtree(folder)  # an earlier try may have been killed as it began
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        settings = trial.settings
        if trial.world:
            settings = replace(settings, world=str(Path(scratch, settings.world)))
            Path(settings.world).write_bytes(trial.world)
        if parent and trial.stage:
            return Offshoot.plan(parent, trial.stage, msgspec.to_builtins(settings)).plant(folder)
        simulation = Simulation(settings)
        simulation.save_settings(folder)
        return simulation


def read_provenance(folder: Path) -> Provenance:
    return msgspec.json.decode((folder / PROVENANCE).read_bytes(), type=Provenance)


@cache
def code_digest() -> str:
    """Tells apart two states of the source between releases."""
    root = Path(lingodroids.__file__).parent
    files = [*root.glob("*.py"), *(f for name in RUNNING_CODE for f in (root / name).rglob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:10]


def _world_file(world: str) -> bytes:
    return b"" if world in BUILT_IN else Path(world).read_bytes()


def _plugin_file(module: str) -> bytes:
    """A plugin's own source counts as a setting. The package's is in `code_digest`."""
    file = importlib.import_module(module).__file__
    return b"" if not file or module.startswith("lingodroids.") else Path(file).read_bytes()

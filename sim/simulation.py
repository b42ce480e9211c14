"""One simulated experiment, from its settings to its run folder."""

import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import msgspec

from lingodroids.core import Message
from lingodroids.host.director import Director
from lingodroids.host.run_folder import RunFolder
from lingodroids.host.scene import Backdrop
from lingodroids.host.summary import Summary, summarise
from lingodroids.messages import HOST
from lingodroids.onboard.storage import save_mind
from lingodroids.runlog import RunLog
from lingodroids.sim.ground import Trajectory
from lingodroids.sim.lockstep import ROBOTS, Lockstep
from lingodroids.sim.office import Office
from lingodroids.sim.settings import RunSettings
from lingodroids.sim.truth import Truth
from lingodroids.sim.world import BUILT_IN, World, read_floor_plan


class Simulation:
    """Building one checks the world, so a mistake is found before anything is written."""

    def __init__(self, settings: RunSettings) -> None:
        world = World(read_floor_plan(settings.world))
        self.office = Office(world, ROBOTS, settings.simulation, settings.seed)
        self.lockstep = Lockstep(settings, self.office, self._store)
        self.settings = settings
        self.truth = Truth(self.office)
        self._plan = world.faces[:, :4]
        self._logs: dict[str, RunLog | RunFolder] = {}

    def run(self, folder: Path, carry_on: Callable[[Director], bool] = lambda _: True) -> Summary:
        """Fill an empty folder. A run that is told not to `carry_on` still leaves every file."""
        started, lockstep = time.monotonic(), self.lockstep
        self.save_settings(folder)
        with ExitStack() as files:
            host = files.enter_context(RunFolder(folder, ROBOTS, self.settings.language))
            self._logs[HOST] = host
            for name in ROBOTS:
                (folder / name).mkdir()
                self._logs[name] = files.enter_context(RunLog(folder / name / "log.mcap"))
            while carry_on(lockstep.host.director) and lockstep.host.director.task:
                lockstep.tick()
                self.truth.watch(lockstep.now)

        for name, mind in lockstep.minds.items():
            save_mind(mind, folder / name)
        believed = {name: mind.slam.trajectory() for name, mind in lockstep.minds.items()}
        return self.conclude(host, folder, believed, lockstep.now, time.monotonic() - started)

    def conclude(
        self,
        host: RunFolder,
        folder: Path,
        believed: Mapping[str, Trajectory],
        now: float,
        wall_s: float,
    ) -> Summary:
        """Score the run against the truth, and write the summary and the report."""
        self.truth.watch(now, final=True)
        self.truth.save(folder / "truth")
        fits = {name: self.truth.fit(name, trajectory) for name, trajectory in believed.items()}
        ground = self.truth.ground(host.results, self.settings.robot.hearing.range_m)
        summary = summarise(ground, now, wall_s, self.truth.scores(fits) | ground.scores())
        frames = {name: fit.frame for name, fit in fits.items()}
        host.conclude(summary, self._caption(), Backdrop(self._plan, frames))
        return summary

    def _store(self, name: str, now: float, records: Sequence[Message]) -> None:
        self._logs[name].write(now, records)
        for record in records:
            self.truth.check(record)

    def save_settings(self, folder: Path) -> None:
        """A world file is copied in, so that the folder alone is enough to run it again."""
        settings = self.settings
        if settings.world not in BUILT_IN:
            (folder / "world").mkdir()
            copy = f"world/{Path(settings.world).name}"
            shutil.copyfile(settings.world, folder / copy)
            settings = msgspec.structs.replace(settings, world=copy)
        (folder / "settings.toml").write_bytes(msgspec.toml.encode(settings))

    def _caption(self) -> str:
        settings = self.settings
        sensors = "with the laser" if settings.robot.laser else "without the laser"
        world = Path(settings.world).name
        return f"Simulated in {world}, {sensors}: {settings.recipe} recipe, seed {settings.seed}."

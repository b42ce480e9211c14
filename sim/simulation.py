"""One simulated experiment, from its settings to its run folder."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec

from lingodroids import disk
from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.games.messages import Entry
from lingodroids.host.director import Director
from lingodroids.host.journal import DoorsOpened, GamePlayed, GoToPlayed, Surveyed
from lingodroids.host.results import Results
from lingodroids.host.run_folder import JOURNAL, RunFolder
from lingodroids.host.scene import Backdrop
from lingodroids.host.summary import Summary, summarise
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.messages import HOST
from lingodroids.onboard.past import Past
from lingodroids.onboard.storage import RobotFolder
from lingodroids.runlog import LOG, check_idle, end_time, read_log
from lingodroids.seeds import stream
from lingodroids.sim.ground import Trajectory
from lingodroids.sim.lockstep import RUN, TICKS_PER_SECOND, Lockstep
from lingodroids.sim.office import Office
from lingodroids.sim.settings import RunSettings
from lingodroids.sim.truth import Truth
from lingodroids.sim.truth_log import TruthLog
from lingodroids.sim.world import BUILT_IN, World, read_floor_plan


class Simulation:
    """Building one checks the world, so a mistake is found before anything is written."""

    def __init__(self, settings: RunSettings, built_with: int | None = None) -> None:
        """`built_with` is the seed of the bodies, if they are an earlier run's."""
        world = World(read_floor_plan(settings.world))
        seed = settings.seed if built_with is None else built_with
        self.office = Office(world, settings.names, settings.simulation, seed)
        self.lockstep = Lockstep(settings, self.office, self._store)
        self.settings = settings
        self.truth = Truth(self.office)
        self._plan = world.faces[:, :4]
        self._robots: dict[str, RobotFolder] = {}

    def run(self, folder: Path, carry_on: Callable[[Director], bool] = lambda _: True) -> Summary:
        """Fill an empty folder, or carry on in one that holds part of this run.

        A run that is told not to `carry_on` still leaves every file.
        """
        lockstep = self.lockstep
        with self.opened(folder) as restart_s, ExitStack() as self._files:
            lockstep.ticks = round(restart_s * TICKS_PER_SECOND)
            for name in (HOST, *self.settings.names):
                self.start(name)
            while carry_on(lockstep.host.director) and lockstep.host.director.task:
                lockstep.tick()
                self._kill_and_restart()
                self.watch(lockstep.now)
            self.witness(lockstep.now, ())
            for name in filter(lockstep.is_running, self._robots):
                self._robots[name].finish(lockstep.now)
        believed = {name: mind.slam.trajectory() for name, mind in lockstep.minds.items()}
        return self.conclude(self._host, folder, believed, lockstep.now)

    @contextmanager
    def opened(self, folder: Path) -> Iterator[float]:
        """Put the bodies and the doors as the folder has them. Gives the time to start at."""
        self._folder, self._started = folder, time.monotonic()
        for log in folder.glob(f"*/{LOG}"):
            check_idle(log)
        if not (folder / "settings.toml").exists():
            self.save_settings(folder)
        with TruthLog(folder, self.truth, self.office) as self._truth_log:
            restart_s = math.ceil(max(map(end_time, folder.glob(f"*/{LOG}"))))
            self.truth.stand_until(restart_s)
            if (folder / JOURNAL).exists() and any(read_log(folder / JOURNAL, [DoorsOpened])):
                self.office.world.open_doors()
            yield restart_s

    def start(self, name: str) -> None:
        """Start the host's or a robot's program, from what its folder holds."""
        lockstep, settings = self.lockstep, self.settings
        if name == HOST:
            self._host = self._files.enter_context(
                RunFolder(self._folder, self.settings.names, settings.language)
            )
            lockstep.start_host(self._host.earlier)
            return
        robot = self._files.enter_context(RobotFolder(self._folder / name, outlasts_power=False))
        past = robot.recollect(RUN, Past(RatSlam(settings.robot.mapping)))
        lockstep.start_robot(name, past)
        robot.begin(lockstep.now, RUN, lockstep.minds[name], past)
        self._robots[name] = robot

    def _kill_and_restart(self) -> None:
        lockstep = self.lockstep
        if lockstep.host.supervisor.forgetful:
            raise UserError(
                f"The robots' logs in {self._folder} lack games that the host's log holds. "
                "Restore them from a copy, or start from an earlier stage with --from."
            )
        if not lockstep.faults.schedule:
            return
        downed = lockstep.faults.downed()
        for name in (HOST, *lockstep.names):
            if name in downed and lockstep.is_running(name):
                lockstep.kill(name)
                if downed[name] == "battery-swapped":
                    self.office.swap_battery(name, stream(lockstep.ticks, name, "carried"))
            elif name not in downed and not lockstep.is_running(name):
                (self._host if name == HOST else self._robots[name]).close()
                self.start(name)

    def watch(self, now: float) -> None:
        self.truth.watch(now)
        if now >= self._truth_log.due:
            self.witness(now, ())

    def witness(self, now: float, records: Sequence[Message]) -> None:
        """Before a game is stored, so that the truth's log never lacks where it was played."""
        for record in records:
            self.truth.check(record)
        self._truth_log.keep(now, time.monotonic() - self._started)

    def conclude(
        self,
        host: RunFolder,
        folder: Path,
        believed: Mapping[str, Trajectory],
        now: float,
    ) -> Summary:
        """Score the run against the truth, and write the summary and the report."""
        wall_s = self._truth_log.earlier_wall_s + time.monotonic() - self._started
        self.truth.watch(now, final=True)
        self.truth.save(folder / "truth")
        summary, backdrop = self.score(host.results, believed, now, wall_s)
        host.conclude(summary, self.settings.caption, backdrop)
        return summary

    def score(
        self, results: Results, believed: Mapping[str, Trajectory], now: float, wall_s: float
    ) -> tuple[Summary, Backdrop]:
        fits = {name: self.truth.fit(name, track) for name, track in believed.items() if track}
        ground = self.truth.ground(results, self.settings.robot.hearing.range_m)
        summary = summarise(ground, now, wall_s, self.truth.scores(fits) | ground.scores())
        frames = ground.frames() | {name: fit.frame for name, fit in fits.items()}
        return summary, Backdrop(self._plan, frames)

    def _store(self, name: str, now: float, records: Sequence[Message]) -> None:
        if not records:
            return
        if any(
            isinstance(record, Entry | GamePlayed | GoToPlayed | Surveyed) for record in records
        ):
            self.witness(now, records)
        (self._host if name == HOST else self._robots[name]).write(now, records)
        if any(isinstance(record, Surveyed) for record in records):
            self._truth_log.log.sync()
            self._host.log.sync()

    def save_settings(self, folder: Path) -> None:
        """A world file is copied in, so that the folder alone is enough to run it again."""
        settings = self.settings
        if settings.world not in BUILT_IN:
            copy = f"world/{Path(settings.world).name}"
            disk.copy(Path(settings.world), folder / copy)
            settings = msgspec.structs.replace(settings, world=copy)
        disk.save(folder / "settings.toml", msgspec.toml.encode(settings))

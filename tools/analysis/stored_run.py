"""A run folder read back: from the field or the simulator, finished or not."""

from functools import cached_property
from pathlib import Path

from lingodroids.errors import UserError
from lingodroids.geometry import Pose
from lingodroids.host.ground import Ground
from lingodroids.host.results import Results
from lingodroids.host.run_folder import JOURNAL, read_journal
from lingodroids.host.scene import Backdrop
from lingodroids.host.summary import Summary, summarise
from lingodroids.mapping.storage import load_map
from lingodroids.onboard import past
from lingodroids.onboard.storage import MAP
from lingodroids.runlog import LOG, read_log
from lingodroids.settings import convert, read_toml
from lingodroids.sim import recipes
from lingodroids.sim.ground import Trajectory
from lingodroids.sim.settings import RunSettings
from lingodroids.sim.simulation import Simulation
from lingodroids.sim.truth_log import TRUTH_LOG, recall
from lingodroids.tools.site import SiteSettings


class StoredRun:
    """It reads only the files that are kept whole as a run goes, and writes none."""

    def __init__(self, folder: Path) -> None:
        file = folder / "settings.toml"
        if not (file.is_file() and (folder / JOURNAL).is_file()):
            raise UserError(f"{folder} is not a run. Give a folder with {file.name} and {JOURNAL}.")
        table = read_toml(file)
        settings: RunSettings | SiteSettings = (
            convert(table, SiteSettings, file) if "host" in table else recipes.compose(file, {})
        )
        names = settings.names if isinstance(settings, RunSettings) else sorted(settings.robots)
        self.folder, self.caption, self.language = folder, settings.caption, settings.language
        self.journal = read_journal(folder)
        self.results = Results(names, settings.language)
        for _, record in self.journal:
            self.results.add(record)
        self.end_s = self._wall_s = self.journal[-1][0] if self.journal else 0.0
        self._maps = Ground(self.results, settings.robot.hearing.range_m)
        self.simulation: Simulation | None = None
        if isinstance(settings, RunSettings) and (folder / TRUTH_LOG).exists():
            simulation = Simulation(settings)
            if last := recall(folder, simulation.truth, simulation.office):
                self.simulation, self._wall_s = simulation, last.wall_s
                self.end_s = max(self.end_s, simulation.truth.trajectories[names[0]][-1][0])

    @cached_property
    def tracks(self) -> dict[str, Trajectory]:
        """Each robot's, by its own map. It is empty if the robot's folder was not collected."""
        return {robot: _track(self.folder / robot) for robot in self.results.robots}

    def score(self) -> tuple[Summary, Backdrop | None]:
        if self.simulation:
            return self.simulation.score(self.results, self.tracks, self.end_s, self._wall_s)
        return summarise(self._maps, self.end_s, self._wall_s, None), None

    def frames(self) -> dict[str, Pose]:
        """What carries each map onto the true floor plan, or else onto the first robot's map."""
        _, backdrop = self.score()
        return backdrop.frames if backdrop else self._maps.frames()


def _track(folder: Path) -> Trajectory:
    """A killed robot leaves no trajectory.tum, or a stale one."""
    if not ((folder / MAP).exists() and (folder / LOG).exists()):
        return []
    life = past.Past(load_map(folder / MAP))
    life.recollect(read_log(folder / LOG, past.RECORDS))
    return life.slam.trajectory()

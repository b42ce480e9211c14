"""Every setting of a simulated run."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from lingodroids import __version__
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.host.agenda import ExperimentSettings
from lingodroids.onboard.settings import RobotSettings
from lingodroids.settings import Count, Settings
from lingodroids.sim.acoustics import SoundSettings
from lingodroids.sim.body import OdometrySettings
from lingodroids.sim.camera import CameraSettings
from lingodroids.sim.faults import Fault
from lingodroids.sim.radio import RadioSettings

Recipe = Literal["improved", "paper"]
NAMES = "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta"


class SimulationSettings(Settings, frozen=True):
    odometry: OdometrySettings = OdometrySettings()
    camera: CameraSettings = CameraSettings()
    sound: SoundSettings = SoundSettings()
    radio: RadioSettings = RadioSettings()
    faults: tuple[Fault, ...] = ()


class RunSettings(Settings, frozen=True):
    version: Literal[1] = 1  # of this format
    lingodroids_version: str = __version__
    seed: Count = 1
    world: str = "office"
    recipe: Recipe = "improved"
    robots: Annotated[int, msgspec.Meta(ge=2, le=len(NAMES))] = 2
    experiment: ExperimentSettings = ExperimentSettings()
    language: LanguageSettings = LanguageSettings()
    robot: RobotSettings = RobotSettings()
    simulation: SimulationSettings = SimulationSettings()

    def __post_init__(self) -> None:
        self.experiment.check_games(self.language)

    @property
    def names(self) -> tuple[str, ...]:
        return NAMES[: self.robots]

    @property
    def caption(self) -> str:
        sensors = "with the laser" if self.robot.laser else "without the laser"
        world = Path(self.world).name
        return f"Simulated in {world}, {sensors}: {self.recipe} recipe, seed {self.seed}."

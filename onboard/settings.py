"""Every setting of one robot's program."""

from lingodroids.core import Message
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.mapping.settings import MappingSettings
from lingodroids.onboard.hearing import HearingSettings
from lingodroids.onboard.safety import SafetySettings
from lingodroids.settings import Settings


class RobotSettings(Settings, frozen=True):
    laser: bool = True
    record: bool = False
    safety: SafetySettings = SafetySettings()
    mapping: MappingSettings = MappingSettings()
    hearing: HearingSettings = HearingSettings()


class Setup(Message, frozen=True):
    """What a recording mind was built from, so that a replay can build it again."""

    name: str
    roster: list[str]
    settings: RobotSettings
    language: LanguageSettings
    seed: int
    is_halted: bool = False

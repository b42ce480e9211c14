"""What a page is given to show. It lays these out, and works nothing out for itself."""

from typing import Literal

from msgspec import Struct

from lingodroids.geometry import Point, Pose

Tone = Literal["plain", "good", "bad", "note"]
Mood = Literal["running", "paused", "trouble", "stopping", "stopped", "ended"]


class Word(Struct, frozen=True):
    text: str
    colour: str
    imagined: bool = False


class Turn(Struct, frozen=True):
    who: str
    says: list[str | Word]


class Exchange(Struct, frozen=True):
    """One entry of the conversation."""

    time_s: float
    title: str
    turns: list[Turn] = []
    outcome: str = ""
    tone: Tone = "plain"


class Territory(Struct, frozen=True):
    word: Word
    prototype: Point
    borders: list[list[Point]]  # closed rings, of which an inner one is a hole


class Band(Struct, frozen=True):
    """The distances or directions for which a robot would use one word."""

    word: Word
    start: float
    end: float


class Language(Struct, frozen=True):
    places: list[Territory]
    distances: list[Band]
    directions: list[Band]


class Sight(Struct, frozen=True):
    """What changes with every glimpse of a robot. Points are in the frame of its map."""

    pose: Pose | None
    route: list[Point]
    experiences: int
    blocks: int
    panorama: bytes
    pose_cells: bytes


class Score(Struct, frozen=True):
    title: str
    met: int
    games: int
    outcomes: dict[str, int]


class Health(Struct, frozen=True):
    name: str
    doing: str = ""
    stopped_because: str = ""
    cure: str = ""
    volts: float | None = None
    is_battery_low: bool = False
    silent_s: float | None = None  # None until it has first been heard
    is_answering: bool = False
    link: float | None = None  # the share of recent heartbeats that reached it
    sensors: dict[str, bool] = {}


class Situation(Struct, frozen=True):
    time_s: float
    mood: Mood
    headline: str
    detail: str = ""
    stages: list[str] = []
    stage: int = 0  # its place among them
    progress: float = 0.0  # of the whole run
    robots: list[Health] = []
    controls: list[str] = []  # the commands that would be obeyed now
    presses: int = 0  # of the emergency stop, so far
    speed: float | None = None  # times real time, or 0 for flat out; None where it is not ours


def clock(seconds: float) -> str:
    minutes = int(seconds) // 60
    return f"{minutes // 60}:{minutes % 60:02}:{int(seconds) % 60:02}"

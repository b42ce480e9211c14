"""A robot's recorded inputs, fed through today's mind, to see where it decides otherwise."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from lingodroids.core import Message, decoder_of
from lingodroids.games.messages import Entry
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.recordings.runs import RecordedFrame
from lingodroids.mapping.storage import is_saved_in, load_map
from lingodroids.onboard import past as notes
from lingodroids.onboard.mind import VOCABULARY, Mind
from lingodroids.onboard.past import Past, Woke
from lingodroids.onboard.settings import Setup
from lingodroids.onboard.steps import Decisions, Step
from lingodroids.onboard.storage import MAP, Saving, life_map
from lingodroids.runlog import LOG, read_log

KEPT_DIFFERENCES = 5
RECORDS = (*notes.RECORDS, Setup, Step, RecordedFrame, Saving)
WIRE = decoder_of(VOCABULARY)


@dataclass
class Life:
    """The replay of one life of a robot's program."""

    number: int
    mind: Mind
    saved_map: Path  # what this life left
    steps: int = 0
    differing_steps: int = 0
    differences: list[tuple[float, Decisions, Decisions]] = field(default_factory=list)  # then, now
    is_map_same: bool | None = None  # None if it never saved one
    games: int = 0
    differing_games: int = 0

    @property
    def is_same(self) -> bool:
        return not (self.differing_steps or self.differing_games or self.is_map_same is False)

    def step(self, step: Step, last_png: bytes) -> None:
        out = self.mind.step(*step.inputs(last_png, WIRE))
        now = Decisions.of(self.mind.slam.pose, out.drive, out.sound is not None, out)
        self.steps += 1
        if now != step.decisions:
            self.differing_steps += 1
            if len(self.differences) < KEPT_DIFFERENCES:
                self.differences.append((step.now, step.decisions, now))

    def check_game(self, entry: Entry) -> None:
        self.games += 1
        self.differing_games += self.mind.player.journal.get(entry.response.request.game) != entry

    def check_map(self, saving: Saving) -> None:
        """A kill can come before a save is done, so the file may be from the save before."""
        if saving.is_last:
            self.mind.slam.finish()
        if self.saved_map.exists():
            self.is_map_same = self.is_map_same or is_saved_in(self.mind.slam, self.saved_map)


def replay(folder: Path, advance: Callable[[float], None] = lambda time: None) -> Iterator[Life]:
    """Each recorded life in a robot's folder, once it has been replayed."""
    earlier: list[tuple[float, Message]] = []
    life, png, woke = None, b"", None
    for time, record in read_log(folder / LOG, RECORDS):
        match record:
            case Woke():
                if life:
                    yield life
                life, woke = None, record
            case Setup() if woke:
                life = _wake(folder, woke, record, earlier[:-1])
            case RecordedFrame():
                png = record.png
            case Step() if life:
                life.step(record, png)
                advance(time)
            case Entry() if life:
                life.check_game(record)
            case Saving() if life:
                life.check_map(record)
        if isinstance(record, notes.RECORDS):
            earlier.append((time, record))
    if life:
        yield life


def _wake(folder: Path, woke: Woke, setup: Setup, earlier: list[tuple[float, Message]]) -> Life:
    number = 1 + sum(isinstance(record, Woke) for _, record in earlier)
    settings = msgspec.structs.replace(setup.settings, record=False)
    slam = load_map(life_map(folder, number)) if woke.experiences else RatSlam(settings.mapping)
    past = Past(slam, woke.marks)
    past.recollect(earlier)
    mind = Mind(setup.name, setup.roster, settings, setup.language, setup.seed, woke.run, past)
    mind.tether.is_halted = setup.is_halted
    following = life_map(folder, number + 1)
    return Life(number, mind, following if following.exists() else folder / MAP)

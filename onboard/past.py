"""What a robot notes in its log so that it can restart, and the past that it restarts with."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from lingodroids.core import Message, Output
from lingodroids.games.messages import Entry, Response
from lingodroids.games.player import Player
from lingodroids.geometry import Place, Point
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.trace import COLUMNS
from lingodroids.messages import Mingle
from lingodroids.onboard.marks import Marks

TRACK_PERIOD_S = 2.0
NUMBER = np.dtype("<f8")


class Woke(Message, frozen=True):
    """Begins each life of the robot's program."""

    run: str
    experiences: int  # on the map that it woke with: any later ids died with the last life
    marks: Marks


class Attended(Message, frozen=True):
    """Where it stood when it met its partner, which is what the game's word will mean."""

    game: int
    place: Place


class Tracked(Message, frozen=True):
    rows: bytes  # for each frame: the time, the anchor, and the offset's x, y and heading


RECORDS = (Woke, Entry, Attended, Mingle, Tracked)


@dataclass
class Past:
    slam: RatSlam
    marks: Marks = field(default_factory=Marks)
    entries: list[tuple[float, Entry]] = field(default_factory=list)
    attention: dict[int, Place] = field(default_factory=dict)
    lives: int = 0

    @property
    def experiences(self) -> int:
        return len(self.slam.map.poses) if self.slam.perception else 0

    @property
    def last_seen_at(self) -> Point | None:
        return pose.point if (pose := self.slam.trace.last_pose()) else None

    def recollect(self, records: Iterable[tuple[float, Message]]) -> None:
        """Add what the log says to the map, which may be older than the log's end."""
        track, newer = np.zeros((0, COLUMNS)), bytearray()
        for time, record in [*records, (0.0, Woke("", self.experiences, self.marks))]:
            match record:
                case Entry():
                    self.entries.append((time, record))
                    self.attention.pop(record.response.request.game, None)
                case Attended(game, place):
                    self.attention[game] = place
                case Mingle():  # it gave up any game that it had met for
                    self.attention.clear()
                case Tracked(rows):
                    newer += rows
                case Woke(run, experiences, marks):
                    track = np.vstack([track, np.frombuffer(newer, NUMBER).reshape(-1, COLUMNS)])
                    track, newer = track[track[:, 1] < experiences], bytearray()
                    if run:
                        self.marks, self.lives = marks, self.lives + 1
        self.slam.trace.extend(track)


class Diary:
    """The mind's part: it makes the notes, and knows when each game was journalled."""

    def __init__(self, past: Past, player: Player) -> None:
        self._times = {entry.response.request.game: time for time, entry in past.entries}
        self._trace, self._player = past.slam.trace, player
        self._attention = dict(past.attention)
        self._tracked, self._track_due = len(self._trace), -math.inf

    def step(self, now: float, out: Output) -> None:
        for record in out.records:
            if isinstance(record, Entry):
                self._times.setdefault(record.response.request.game, now)
        if self._player.attention != self._attention:
            for game, place in self._player.attention.items():
                if place != self._attention.get(game):
                    out.log(Attended(game, Place(int(place[0]), *map(float, place[1:]))))
            self._attention = dict(self._player.attention)
        if now >= self._track_due:
            self._track_due = (now // TRACK_PERIOD_S + 1) * TRACK_PERIOD_S
            out.records += self.track()

    def games(self, now: float) -> list[tuple[float, Response]]:
        journal = self._player.journal
        return [(self._times.get(game, now), entry.response) for game, entry in journal.items()]

    def track(self) -> list[Message]:
        """The frames that are not yet in the log."""
        rows, self._tracked = self._trace.rows(self._tracked), len(self._trace)
        return [Tracked(rows.astype(NUMBER).tobytes())] if len(rows) else []


def place_in(record: Message) -> Place | None:
    """The place that the saved map must hold, before this record is stored."""
    if isinstance(record, Entry) and isinstance(record.meaning, Place):
        return record.meaning
    return record.place if isinstance(record, Attended) else None

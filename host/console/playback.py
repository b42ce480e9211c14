"""Plays a run folder back in the console, on each robot's last map."""

import bisect
import itertools
import time
from collections import Counter, deque
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lingodroids.errors import UserError
from lingodroids.glimpse import BLOCK_LINKS, LINK_FORMAT, Glimpse, Speech
from lingodroids.host.console.board import Board
from lingodroids.host.console.commands import Command
from lingodroids.host.console.pace import Pace
from lingodroids.host.console.view import Situation
from lingodroids.host.journal import GamePlayed, OrderGiven, Surveyed
from lingodroids.host.results import UNSURVEYED
from lingodroids.host.run_folder import read_journal
from lingodroids.messages import Snapshot, WordUse
from lingodroids.tum import read_tum

STEP_S = 0.1
FLAT_OUT = 500.0  # times real time


def play_back(folder: Path, board: Board, pace: Pace, is_stopped: Callable[[], bool]) -> None:
    """Until it `is_stopped`: the last picture stays up."""
    playback = Playback(folder, board, pace)
    with board:
        while not is_stopped():
            board.console.serve(playback.obey)
            playback.advance(0 if pace.is_frozen else STEP_S * (pace.speed or FLAT_OUT))
            time.sleep(STEP_S)


class Playback:
    def __init__(self, folder: Path, board: Board, pace: Pace) -> None:
        journal = read_journal(folder)
        surveys = {each.robot: each.snapshot for _, each in journal if isinstance(each, Surveyed)}
        self._ghosts = {
            robot: _Ghost(surveys.get(robot, UNSURVEYED), folder / robot / "trajectory.tum")
            for robot in board.robots
        }
        self._starts: dict[str, float] = {}  # by stage
        for at, record in journal:
            if isinstance(record, OrderGiven) and record.stage not in self._starts:
                self._starts[record.stage] = at
        self._board, self._pace = board, pace
        self._to_come = deque(journal)
        self._said: Counter[str] = Counter()
        self._now, self._end = 0.0, journal[-1][0] if journal else 0.0

    def obey(self, command: Command) -> str:
        match command.verb:
            case "start" | "pause":
                self._pace.is_frozen = command.verb == "pause"
            case "speed":
                self._pace.set(command.text)
            case "skip":
                later = (at for at in self._starts.values() if at > self._now)
                self._now = next(later, self._end)
            case _:
                raise UserError("This is a recording, which cannot be changed.")
        return ""

    def advance(self, seconds: float) -> None:
        now = self._now = min(self._now + seconds, self._end)
        while self._to_come and self._to_come[0][0] <= now:
            at, record = self._to_come.popleft()
            self._board.add(at, record)
            if isinstance(record, GamePlayed):
                self._said[record.response.word] += 1
        for robot, ghost in self._ghosts.items():
            self._board.see(robot, ghost.glimpse(now, self._said))
        is_paused, is_over = self._pace.is_frozen, not self._to_come
        stage = bisect.bisect(list(self._starts.values()), now) - 1
        situation = Situation(
            now,
            "ended" if is_over else "paused" if is_paused else "running",
            "The end of the recording" if is_over else "Paused" if is_paused else "Playing back",
            "No robot is being directed from this page.",
            stages=[each.replace("-", " ") for each in self._starts],
            stage=len(self._starts) if is_over else max(stage, 0),
            progress=1.0 if is_over else now / self._end,
            controls=[] if is_over else ["start" if is_paused else "pause", "skip", "speed"],
            speed=self._pace.speed,
        )
        self._board.console.show("situation", situation)


class _Ghost:
    """A link appears once both its ends are born, and a word's use once it has been said."""

    def __init__(self, survey: Snapshot, trajectory: Path) -> None:
        self._survey = survey
        self._track = read_tum(trajectory) if trajectory.exists() else []
        ends = np.array(survey.links, int).reshape(-1, 2)
        born = np.array(survey.born)[ends].max(axis=1, initial=0)
        self._births, self._link_births = np.sort(survey.born), np.sort(born)
        points = np.array(survey.experiences, LINK_FORMAT).reshape(-1, 2)
        self._links = points[ends[born.argsort()]]
        self._links_shown, self._games_shown = 0, -1

    def glimpse(self, now: float, said: Counter[str]) -> Glimpse:
        links = self._links[: np.searchsorted(self._link_births, now, "right")]
        starts = range(0, len(links), BLOCK_LINKS)
        fresh = itertools.islice(enumerate(starts), self._links_shown // BLOCK_LINKS, None)
        speech = self._speech(said) if said.total() != self._games_shown else None
        self._links_shown, self._games_shown = len(links), said.total()
        frame = bisect.bisect(self._track, now, key=lambda each: each[0])
        return Glimpse(
            serial=0,
            time=now,
            pose=self._track[frame - 1][1] if frame else None,
            experiences=int(np.searchsorted(self._births, now, "right")),
            blocks=len(starts),
            changed={index: links[at : at + BLOCK_LINKS].tobytes() for index, at in fresh},
            speech=speech,
        )

    def _speech(self, said: Counter[str]) -> Speech:
        left = said.copy()

        def is_said(use: WordUse) -> bool:
            left[use.word] -= 1
            return left[use.word] >= 0

        uses = {kind: list(filter(is_said, each)) for kind, each in self._survey.uses.items()}
        return Speech(uses, self._survey.meetings)

"""A robot's folder: its log, and a saved map that holds every place that the log names."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from lingodroids import disk
from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.games.messages import Entry
from lingodroids.mapping.recordings.runs import RecordedFrame
from lingodroids.mapping.storage import load_map, save_map
from lingodroids.messages import ORDERS, Survey
from lingodroids.onboard import past as notes
from lingodroids.onboard.hearing import Verdict
from lingodroids.onboard.mind import Mind
from lingodroids.onboard.past import Attended, Past, Woke, place_in
from lingodroids.onboard.reflex import GateChanged
from lingodroids.onboard.steps import Step
from lingodroids.runlog import LOG, RunLog, read_log, write_log
from lingodroids.tum import write_tum

MAP = "map.npz"
LEXICONS_VERSION = 1
INHERITED: tuple[type[Message], ...] = (*notes.RECORDS, *ORDERS, Verdict, GateChanged)
LEAST_GROWTH, GROWTH = 10, 0.03  # in links, and as a share of them, that is worth a save


class Saving(Message, frozen=True):
    """The map is about to be saved, as it is after the steps so far."""

    is_last: bool = False  # of this life, and so exactly corrected first


def life_map(folder: Path, life: int) -> Path:
    """The map that a recorded life woke with. Lives count from 1."""
    return folder / "maps" / f"life-{life}.npz"


def survey_map(folder: Path, order: int) -> Path:
    """The map at the end of the stage that this order surveyed."""
    return folder / "maps" / f"survey-{order}.npz"


class RobotFolder:
    """Opens a new folder, or one that earlier lives have left in any state."""

    def __init__(self, path: Path, outlasts_power: bool) -> None:
        """If it `outlasts_power`, each game waits for the disk. Stages and maps always do."""
        disk.make_folder(path)
        self.path = path
        self._log = RunLog(path / LOG, resume=True)
        self._outlasts_power = outlasts_power
        self._mind: Mind

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._log.close()

    def recollect(self, run: str, fresh: Past) -> Past:
        """What earlier lives left, or else the fresh start."""
        records = list(read_log(self.path / LOG, notes.RECORDS))
        runs = [record.run for _, record in records if isinstance(record, Woke)]
        if runs and runs[-1] != run:
            raise UserError(
                f"{self.path} is of another run. Give a new folder, so that nothing is lost."
            )
        past = Past(load_map(self.path / MAP)) if (self.path / MAP).exists() else fresh
        past.recollect(records)
        places = [place for _, record in records if (place := place_in(record))]
        if any(place.experience >= past.experiences for place in places):
            raise UserError(
                f"{self.path / MAP} is missing, or older than the words in the log beside it. "
                "Restore it from a copy, or start from an earlier stage with --from."
            )
        return past

    def begin(self, now: float, run: str, mind: Mind, past: Past) -> None:
        self._mind = mind
        self._experiences, self._links = past.experiences, len(past.slam.map.links)
        records: list[Message] = [Woke(run, past.experiences, past.marks)]
        if past.experiences and not (self.path / MAP).exists():
            self._save_map()
        if mind.setup.settings.record:
            records.append(replace(mind.setup, is_halted=mind.tether.is_halted))
            if past.experiences:
                disk.copy(self.path / MAP, life_map(self.path, past.lives + 1))
        self._log.write(now, records)
        self._log.sync()

    def write(self, now: float, records: Sequence[Message]) -> None:
        """The inputs, then any map that is due, and only then the records that may need it."""
        inputs = [record for record in records if isinstance(record, RecordedFrame | Step)]
        rest = [record for record in records if not isinstance(record, RecordedFrame | Step)]
        self._log.write(now, inputs)
        surveys = [record for record in rest if isinstance(record, Survey)]
        places = [place for record in rest if (place := place_in(record))]
        growth = len(self._mind.slam.map.links) - self._links
        if (
            surveys
            or any(place.experience >= self._experiences for place in places)
            or growth >= max(LEAST_GROWTH, GROWTH * self._links)
        ):
            self._log.write(now, [Saving()])
            self._save_map()
        for survey in surveys:
            disk.copy(self.path / MAP, survey_map(self.path, survey.number))
            _save_lexicons(self._mind, self.path)
        self._log.write(now, rest)
        is_game = any(isinstance(record, Entry | Attended) for record in rest)
        if surveys or (is_game and self._outlasts_power):
            self._log.sync()

    def finish(self, now: float) -> None:
        """The robot's program is ending in good order."""
        self._log.write(now, [*self._mind.diary.track(), Saving(is_last=True)])
        self._mind.slam.finish()
        save_results(self._mind, self.path)

    def _save_map(self) -> None:
        slam = self._mind.slam
        save_map(slam, self.path / MAP)
        self._experiences, self._links = len(slam.map.poses), len(slam.map.links)


def save_results(mind: Mind, folder: Path) -> None:
    disk.make_folder(folder)
    save_map(mind.slam, folder / MAP)
    _save_lexicons(mind, folder)
    write_tum(folder / "trajectory.tum", mind.slam.trajectory())


def _save_lexicons(mind: Mind, folder: Path) -> None:
    lexicons = {"version": LEXICONS_VERSION, "entries": list(mind.player.journal.values())}
    disk.save(folder / "lexicons.json", msgspec.json.encode(lexicons))


def branch(earlier: Path, survey: int, folder: Path, run: str) -> None:
    """Make a new run's folder as an earlier one was just after a survey, less its raw inputs."""
    if not survey_map(earlier, survey).exists():
        raise UserError(f"There is no {survey_map(earlier, survey)}. Restore it from a copy.")
    draft = folder.with_name(f"{folder.name}.part")

    def until_surveyed() -> Iterator[tuple[float, Message]]:
        for time, record in read_log(earlier / LOG, INHERITED):
            yield time, replace(record, run=run) if isinstance(record, Woke) else record
            if isinstance(record, Survey):
                disk.copy(survey_map(earlier, record.number), survey_map(draft, record.number))
                if record.number == survey:
                    return

    shutil.rmtree(draft, ignore_errors=True)
    write_log(draft / LOG, until_surveyed())
    disk.copy(survey_map(earlier, survey), draft / MAP)
    draft.rename(folder)

"""A robot's folder: its log, and a saved map that holds every place that the log names."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import msgspec

from lingodroids import disk
from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.games.messages import Entry
from lingodroids.mapping.storage import load_map, save_map
from lingodroids.messages import ORDERS, Survey
from lingodroids.onboard import past as notes
from lingodroids.onboard.hearing import Verdict
from lingodroids.onboard.mind import Mind
from lingodroids.onboard.past import Attended, Past, Woke, place_in
from lingodroids.onboard.reflex import GateChanged
from lingodroids.runlog import LOG, RunLog, read_log, write_log
from lingodroids.tum import write_tum

MAP = "map.npz"
LEXICONS_VERSION = 1
LEAST_GROWTH, GROWTH = 20, 0.03  # in links, and as a share of them, that is worth a save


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

    def recollect(self, fresh: Past) -> Past:
        """What earlier lives left, or else the fresh start."""
        records = list(read_log(self.path / LOG, notes.RECORDS))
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
        self._experiences = self._links = 0
        if past.experiences:
            self._save_map()
        self._log.write(now, [Woke(run, past.experiences, past.marks)])
        self._log.sync()

    def write(self, now: float, records: Sequence[Message]) -> None:
        if not records:
            return
        surveys = [record for record in records if isinstance(record, Survey)]
        places = [place for record in records if (place := place_in(record))]
        growth = len(self._mind.slam.map.links) - self._links
        if (
            surveys
            or any(place.experience >= self._experiences for place in places)
            or growth >= max(LEAST_GROWTH, GROWTH * self._links)
        ):
            self._save_map()
        for survey in surveys:
            disk.copy(self.path / MAP, survey_map(self.path, survey.number))
            self._save_lexicons()
        self._log.write(now, records)
        is_game = any(isinstance(record, Entry | Attended) for record in records)
        if surveys or (is_game and self._outlasts_power):
            self._log.sync()

    def finish(self, now: float) -> None:
        """The robot's program is ending in good order."""
        mind = self._mind
        mind.slam.finish()
        self._save_map()
        self._log.write(now, mind.diary.track())
        self._save_lexicons()
        write_tum(self.path / "trajectory.tum", mind.slam.trajectory())

    def _save_map(self) -> None:
        slam = self._mind.slam
        save_map(slam, self.path / MAP)
        self._experiences, self._links = len(slam.map.poses), len(slam.map.links)

    def _save_lexicons(self) -> None:
        entries = list(self._mind.player.journal.values())
        lexicons = {"version": LEXICONS_VERSION, "entries": entries}
        disk.save(self.path / "lexicons.json", msgspec.json.encode(lexicons))


def branch(earlier: Path, survey: int, folder: Path) -> None:
    """Fill a new folder as the earlier one was just after a survey, less any raw recording."""
    if not survey_map(earlier, survey).exists():
        raise UserError(f"There is no {survey_map(earlier, survey)}. Restore it from a copy.")

    def until_surveyed() -> Iterator[tuple[float, Message]]:
        for time, record in read_log(
            earlier / LOG, [*notes.RECORDS, *ORDERS, Verdict, GateChanged]
        ):
            yield time, record
            if isinstance(record, Survey) and (kept := survey_map(earlier, record.number)).exists():
                disk.copy(kept, survey_map(folder, record.number))
                if record.number == survey:
                    return

    write_log(folder / LOG, until_surveyed())
    disk.copy(survey_map(earlier, survey), folder / MAP)

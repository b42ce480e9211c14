"""The host's part of a run folder, which is the same in the field and in simulation."""

import itertools
import secrets
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Self

import msgspec

from lingodroids import disk
from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.host.journal import RECORDS, Began
from lingodroids.host.report import write_report
from lingodroids.host.scene import Backdrop
from lingodroids.host.summary import SUMMARY, Summary
from lingodroids.host.tables import Tables
from lingodroids.messages import HOST
from lingodroids.runlog import LOG, RunLog, read_log

RUNS = Path("runs")
JOURNAL = Path(HOST, LOG)


def create_run_folder(out: Path | None) -> Path:
    """An empty folder: the one asked for, or else a new dated one."""
    try:
        if out is None:
            return _dated_folder()
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise UserError(f"{out} is not empty. Give a new folder, so that nothing is lost.")
    except OSError as error:
        problem = f"Cannot make a run folder at {error.filename}: {error.strerror}"
        raise UserError(f"{problem}. Give another with --out.") from error
    return out


def _dated_folder() -> Path:
    RUNS.mkdir(exist_ok=True)
    date, repeats = _date(), itertools.count(2)
    folder = RUNS / date
    while True:
        try:
            folder.mkdir()
            return folder
        except FileExistsError:
            folder = RUNS / f"{date}_{next(repeats)}"


def new_run_name() -> str:
    """It is also the name of the run's folder on each robot."""
    return f"{_date()}_{secrets.token_hex(4)}"


def _date() -> str:
    return datetime.now().strftime("%Y-%m-%d_%H-%M-%S")


def beginning(folder: Path) -> Began:
    for _, record in reversed(read_journal(folder)):
        if isinstance(record, Began):
            return record
    raise UserError(f"{folder} is not a field run's folder. Give one that `host` wrote.")


def read_journal(folder: Path) -> list[tuple[float, Message]]:
    return list(read_log(folder / JOURNAL, RECORDS))


class RunFolder:
    """Takes the director's records as they come, and draws the conclusions at the end."""

    def __init__(self, path: Path, robots: Sequence[str], language: LanguageSettings) -> None:
        """If the folder has a journal already, the tables are written anew from it."""
        self._path = path
        disk.make_folder(path / HOST)
        with ExitStack() as files:
            self.log = files.enter_context(RunLog(path / JOURNAL, resume=True))
            self.earlier = [record for _, record in read_journal(path)]
            self._tables = files.enter_context(Tables(path, robots, language))
            for record in self.earlier:
                self._tables.add(record)
            self._files = files.pop_all()
        self.results = self._tables.results

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._files.close()

    def write(self, now: float, records: Sequence[Message]) -> None:
        self.log.write(now, records)
        for record in records:
            self._tables.add(record)

    def commit(self, now: float, records: Sequence[Message]) -> None:
        """Write, and wait for the disk."""
        if records:
            self.write(now, records)
            self.log.sync()

    def conclude(self, summary: Summary, caption: str, backdrop: Backdrop | None) -> None:
        text = msgspec.json.format(msgspec.json.encode(summary))
        disk.save(self._path / SUMMARY, text + b"\n")
        write_report(self._path / "report.html", self.results, summary, caption, backdrop)

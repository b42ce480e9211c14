"""Runs a study's jobs, each into a folder of its own, and carries on where it last stopped.

A job's folder is named after it, with a digest of its settings, and ends in `.unfinished` until
the work returns. So the folders are the only record, and changed settings never reuse a result.
"""

import hashlib
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from lingodroids import disk
from lingodroids.notices import Notices
from lingodroids.tools.progress import progress_bar, stop_request
from lingodroids.tools.study.attempt import POLL_S, SAVING_S, Work
from lingodroids.tools.study.pools import Pool, open_pool

UNFINISHED = ".unfinished"
NAME_LENGTH = 80
NO_WORKERS = "The cluster has no workers. Waiting for one to join."


@dataclass(frozen=True)
class Job:
    """`work(folder)` fills a folder, or with a parent `work(folder, parents_folder)`.

    It is pickled to another process, perhaps on another machine: make it a `functools.partial`
    of a module's function, which reads no other file. SIGTERM asks it to stop. It must raise
    unless it has finished.
    """

    name: str
    work: Work
    settings: object  # all that decides the result, in any form that msgspec encodes
    parent: Job | None = None  # another of the study's jobs, which must finish first
    resumes: bool = False  # from what an earlier try left; otherwise its folder starts empty

    @cached_property
    def digest(self) -> str:
        identity = (self.settings, self.parent and self.parent.digest)
        return hashlib.sha256(msgspec.json.encode(identity, order="sorted")).hexdigest()[:10]


@dataclass
class Ledger:
    """By job name. A job in neither table was stopped, or not begun."""

    finished: dict[str, Path] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)


def run_jobs(
    jobs: Sequence[Job], folder: Path, scheduler: str | None = None, workers: int | None = None
) -> Ledger:
    """Returns when no job can go further, or on Ctrl-C. Jobs that failed before are tried again."""
    with open_pool(scheduler, workers) as pool, _held(folder) as lock:
        study = _Study(jobs, folder.resolve(), pool, lock)
        try:
            study.run()
        finally:
            pool.halt()
    ledger = Ledger()
    for job in jobs:
        if study.is_finished(job):
            ledger.finished[job.name] = folder / study.home(job).name
        elif job.digest in study.problems:
            ledger.failed[job.name] = study.problems[job.digest]
    return ledger


class _Study:
    def __init__(self, jobs: Sequence[Job], folder: Path, pool: Pool, lock: int) -> None:
        self.problems: dict[str, str] = {}
        self._folder, self._pool, self._lock = folder, pool, lock
        distinct: dict[str, Job] = {}
        for job in jobs:
            distinct.setdefault(job.digest, job)
        # A job keeps its folder under a new name, and jobs with the same settings share one.
        self._names = {digest: f"{_slug(job.name)}_{digest}" for digest, job in distinct.items()}
        for path in filter(Path.is_dir, folder.iterdir()):
            self._names[path.stem.rpartition("_")[2]] = path.stem
        self._waiting = [job for job in distinct.values() if not self.is_finished(job)]
        self._running: dict[Future[Any], Job] = {}
        self._total = len(distinct)
        self._progress = progress_bar()

    def home(self, job: Job, suffix: str = "") -> Path:
        return self._folder / (self._names[job.digest] + suffix)

    def is_finished(self, job: Job) -> bool:
        return self.home(job).is_dir()

    def run(self) -> None:
        bar, notices = self._progress.add_task("", total=self._total), Notices()
        with self._progress, stop_request() as stop:
            self._say(f"{self._settled} of {self._total} runs are finished already.")
            while (self._waiting or self._running) and not stop.is_set():
                self._progress.update(bar, completed=self._settled)
                slots = self._pool.slots()
                notices.show([] if slots else [NO_WORKERS])
                self._start_ready(slots)
                if not self._running:
                    stop.wait(POLL_S)
                for future in wait(self._running, 5 * POLL_S, FIRST_COMPLETED).done:
                    self._settle(future)
            if self._running:
                self._say("Stopping. The same command carries on from here.")
                self._stop()

    def _stop(self) -> None:
        deadline = time.monotonic() + 2 * SAVING_S
        while self._running and time.monotonic() < deadline and self._pool.slots():
            self._pool.halt()
            for future in wait(self._running, 5 * POLL_S).done:
                self._settle(future, stopping=True)

    @property
    def _settled(self) -> int:
        return self._total - len(self._waiting) - len(self._running)

    def _start_ready(self, slots: int) -> None:
        for job in list(self._waiting):
            parent = job.parent
            if parent and parent.digest in self.problems:
                self._waiting.remove(job)
                self._fail(job, f"it starts from {parent.name}, which failed")
            elif len(self._running) < slots and (not parent or self.is_finished(parent)):
                self._waiting.remove(job)
                folder = self.home(job, UNFINISHED)
                if folder.exists() and not job.resumes:
                    shutil.rmtree(folder)
                folder.mkdir(exist_ok=True)
                folders = [folder, self.home(parent)] if parent else [folder]
                self._running[self._pool.start(job.work, folders, self._lock)] = job

    def _settle(self, future: Future[Any], stopping: bool = False) -> None:
        job = self._running.pop(future)
        folder, log = self.home(job, UNFINISHED), self.home(job, ".log")
        problem, output = self._pool.collect(future, folder)
        if output:
            with log.open("a", encoding="utf-8") as file:
                file.write(output)
        if not problem:
            folder.rename(self.home(job))
            self._say(f"[{self._settled}/{self._total}] {job.name} finished.")
        elif not stopping:
            self._fail(job, problem, f" (see {log})" if output else "")

    def _fail(self, job: Job, problem: str, more: str = "") -> None:
        self.problems[job.digest] = problem
        self._say(f"[{self._settled}/{self._total}] {job.name} failed: {problem}{more}")

    def _say(self, text: str) -> None:
        self._progress.console.out(text, highlight=False)


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[:NAME_LENGTH]


@contextmanager
def _held(folder: Path) -> Iterator[int]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        disk.claim(lock, f"Another study is running in {folder}")
        yield lock.fileno()

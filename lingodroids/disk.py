"""Writing that outlasts a kill, a power cut and a full disk."""

import errno
import fcntl
import io
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from lingodroids.errors import UserError
from lingodroids.notices import Notices

RETRY_S = 1.0


impatient = threading.Event()  # set when the user asks the program to end


def patiently[Result](attempt: Callable[[], Result], path: object) -> Result:
    """Wait for as long as the disk is full. The caller sends nothing meanwhile, so robots stop."""
    notices = Notices()
    while True:
        try:
            return attempt()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            notices.show([f"Paused: no room on the disk for {path}. Free some, and it carries on."])
            if impatient.wait(RETRY_S):
                raise


class _PatientFile(io.FileIO):
    def write(self, data: Any, /) -> int:
        return patiently(partial(super().write, data), self.name)


def open_patiently(path: Path, mode: str) -> io.BufferedWriter:
    return io.BufferedWriter(patiently(partial(_PatientFile, str(path), mode), path))


def make_folder(path: Path) -> None:
    patiently(partial(path.mkdir, parents=True, exist_ok=True), path)


def claim(file: IO[Any], rival: str) -> None:
    """Lock an open file until it is closed. `rival` says what holds it, if something does."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise UserError(f"{rival}. Let it end first.") from error


def sync(file: io.BufferedWriter) -> None:
    file.flush()
    os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """A new name is on the disk only once its folder is."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[io.BufferedWriter]:
    """A file that takes the old one's place whole, or not at all."""
    draft = path.with_name(path.name + ".part")
    with open_patiently(draft, "w") as file:
        yield file
        sync(file)
    draft.replace(path)
    sync_folder(path.parent)


def save(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def copy(source: Path, path: Path) -> None:
    make_folder(path.parent)
    with source.open("rb") as original, replacing(path) as file:
        shutil.copyfileobj(original, file)

"""Where jobs run: on this machine, or on a Dask cluster. Each is an `Executor`."""

import io
import logging
import os
import secrets
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lingodroids.errors import UserError
from lingodroids.tools.study.attempt import Ending, Work, attempt, halt

CONNECTING_S = 10


class Pool:
    """Its threads only wait: each attempt has a process of its own."""

    def __init__(self, executor: Executor, workers: int) -> None:
        self._executor = executor
        self._workers = workers
        self._study = secrets.token_hex(8)

    def slots(self) -> int:
        return self._workers

    def start(self, work: Work, folders: Sequence[Path], lock: int) -> Future[Any]:
        """The work fills the first folder, and may read the others."""
        return self._executor.submit(attempt, self._study, work, folders, [lock])

    def collect(self, future: Future[Any], folder: Path) -> Ending:
        ending: Ending = future.result()
        return ending

    def halt(self) -> None:
        halt(self._study)


class Cluster(Pool):
    """Workers need no shared disk: folders travel to them and back as ZIP archives."""

    def __init__(self, client: Any, workers: int | None) -> None:
        super().__init__(client.get_executor(pure=False), workers or 0)
        self._client = client

    def slots(self) -> int:
        with self._reaching():
            threads: int = sum(self._client.nthreads().values())
        return min(threads, self._workers or threads)

    def start(self, work: Work, folders: Sequence[Path], lock: int) -> Future[Any]:
        parcels = [_pack(folder) for folder in folders]
        with self._reaching(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._executor.submit(_attempt_away, self._study, work, parcels)

    def collect(self, future: Future[Any], folder: Path) -> Ending:
        try:
            ending, parcel = future.result()
        except Exception as error:  # whatever befell the worker
            return Ending(f"the cluster could not run it ({error!r})", "")
        shutil.rmtree(folder)
        _unpack(parcel, folder)
        return Ending(*ending)

    def halt(self) -> None:
        with self._reaching():
            self._client.run(halt, self._study, on_error="ignore")

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask has no one class for a closed connection
            raise UserError(
                f"Lost the Dask scheduler ({error}). Start it again, and repeat this command."
            ) from error


@contextmanager
def open_pool(scheduler: str | None, workers: int | None) -> Iterator[Pool]:
    if workers is not None and workers < 1:
        raise UserError(f"A study cannot run on {workers} workers. Give --workers 1 or more.")
    if scheduler:
        with _connect(scheduler) as client:
            yield Cluster(client, workers)
    else:
        workers = workers or len(os.sched_getaffinity(0))
        with ThreadPoolExecutor(workers) as threads:
            yield Pool(threads, workers)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError as error:
        raise UserError("--scheduler needs Dask: pip install 'lingodroids[cluster]'.") from error
    logging.getLogger("distributed.client").disabled = True  # we report its errors, in one line
    try:
        get_address_host_port(scheduler)  # a client with a malformed address cannot even close
        return Client(scheduler, timeout=CONNECTING_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot reach a Dask scheduler at {scheduler} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from error


def _attempt_away(study: str, work: Work, parcels: Sequence[bytes]) -> tuple[Ending, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(index)) for index in range(len(parcels))]
        for parcel, folder in zip(parcels, folders, strict=True):
            _unpack(parcel, folder)
        return attempt(study, work, folders), _pack(folders[0])


def _pack(folder: Path) -> bytes:
    parcel = io.BytesIO()
    with zipfile.ZipFile(parcel, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))
    return parcel.getvalue()


def _unpack(parcel: bytes, folder: Path) -> None:
    folder.mkdir()
    with zipfile.ZipFile(io.BytesIO(parcel)) as archive:
        archive.extractall(folder)

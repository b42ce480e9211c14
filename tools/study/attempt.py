"""One try at one job, in a process of its own, so that a crash takes nothing else with it."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from lingodroids.errors import UserError

POLL_S = 0.1
SAVING_S = 30.0  # for a job that is told to stop
# The jobs share out the cores, so that each had better keep to one.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")

Work = Callable[..., object]

_halted: set[str] = set()


class Ending(NamedTuple):
    problem: str  # empty if the job is finished
    output: str


def halt(study: str) -> None:
    """Stop every attempt that this process is making for a study."""
    _halted.add(study)


def attempt(study: str, work: Work, folders: Sequence[Path], locks: Sequence[int] = ()) -> Ending:
    """The process holds the `locks` too, as it may outlive a killed study while it saves."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=locks,
            env=ONE_THREAD | os.environ,
            start_new_session=True,  # Ctrl-C reaches it through `halt`, as it would on a cluster
        )
        assert process.stdin
        with contextlib.suppress(BrokenPipeError), process.stdin as lifeline:
            pickle.dump((work, folders), lifeline)
            lifeline.flush()
            while study not in _halted and not _ends_within(process, POLL_S):
                pass
        if not _ends_within(process, SAVING_S):
            process.kill()
        status = process.wait()
        output.seek(0)
        text = output.read()
    return Ending(_problem(status, text), text)


def _ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _problem(status: int, output: str) -> str:
    if status < 0:
        return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
    last_line = output.strip().rpartition("\n")[2]
    return (last_line or f"its process ended with status {status}") if status else ""


def _main() -> None:
    work, folders = pickle.load(sys.stdin.buffer)

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        work(*folders)
    except UserError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main()

"""What one run of the command costs, with every process that it starts.

A small program stands between, because Linux starts a child's peak memory at its parent's.
"""

import json
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from lingodroids.errors import UserError

IsRunning = Callable[[], bool]


class Cost(NamedTuple):
    began: float  # by `time.monotonic`
    wall_s: float
    cpu_s: float
    peak_mb: float  # of its largest process


def run(
    folder: Path, words: Sequence[object], meanwhile: Callable[[IsRunning], None] = lambda _: None
) -> Cost:
    command = [sys.executable, "-P", "-m", __name__, *map(str, words)]
    with tempfile.TemporaryFile("w+", errors="replace") as said:
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=said) as timer:
            try:
                meanwhile(lambda: timer.poll() is None)
                printed, _ = timer.communicate()
            except KeyboardInterrupt:
                timer.wait()  # while the command saves, in a folder that is then removed
                raise
        if timer.returncode:
            said.seek(0)
            *_, last_words = "It failed, and said nothing.", *said
            raise UserError(last_words.strip())
    return Cost(*json.loads(printed))


def _time(words: Sequence[str]) -> int:
    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl-C too, and ends itself
    command, began = [sys.executable, "-P", "-m", "lingodroids.tools.cli", *words], time.monotonic()
    status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    wall_s, used = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps([began, wall_s, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6]))
    return status


if __name__ == "__main__":
    sys.exit(_time(sys.argv[1:]))

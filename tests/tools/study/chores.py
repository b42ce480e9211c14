"""Work for the runner's tests, in a module that a worker's process can import."""

import os
import signal
import time

from lingodroids.errors import UserError


def write(text, folder, parent=None):
    before = (parent / "deep" / "said").read_text() if parent else ""
    (folder / "deep").mkdir()
    (folder / "deep" / "said").write_text(before + text)
    (folder / "where").write_text(f"{os.getppid()} {folder}")


def refuse(folder):
    raise UserError("No such room. Name another.")


def crash(folder):
    print(1 / 0)


def die(folder):
    os.kill(os.getpid(), signal.SIGKILL)


def needs_two_tries(pause, folder):
    """On its first try it sends the study Ctrl-C, if it is to `pause`, or else fails."""
    if (folder / "half").exists():
        return
    (folder / "half").write_text("")
    if pause:
        os.kill(pause, signal.SIGINT)
        time.sleep(60)
    raise RuntimeError("only half done")


def kill_the_worker_once(mark, folder):
    if not mark.exists():
        mark.touch()
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(60)


def meet(mine, other, folder):
    """Finishes only if another job runs at the same time."""
    mine.touch()
    deadline = time.monotonic() + 30
    while not other.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    write("met", folder)


def kill_the_study(go, folder):
    """It saves once it has been asked to stop, and the test has said `go`."""
    asked = []
    signal.signal(signal.SIGTERM, lambda *_: asked.append(True))
    os.kill(os.getppid(), signal.SIGKILL)
    for _ in range(1500):
        if asked and go.exists():
            return (folder / "saved").touch()
        time.sleep(0.02)
    raise TimeoutError

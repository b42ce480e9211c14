"""The robot's half of `lingodroids deploy`.

The host sends this file, `layout` and `service` to the robot's bare Python, so they import only the
standard library and each other. Nothing that the service uses is changed in place: a release is
made ready beside it, and then one link, `current`, moves.
"""

import fcntl
import os
import select
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

from lingodroids.tools.deploy.layout import (
    MANIFEST,
    STDERR,
    Failure,
    Manifest,
    current,
    incoming,
    move,
    read_manifest,
    root,
    say,
)
from lingodroids.tools.deploy.service import POLL_S, check_idle, linger, switch

KEPT_RELEASES = 3
SILENCE_S = 120  # from the host, while it sends
STDIN = 0


class Host:
    """The other end of standard input."""

    def read(self, size: int) -> bytes:
        heard, _, _ = select.select([STDIN], [], [], SILENCE_S)
        if not (data := os.read(STDIN, size) if heard else b""):
            raise Failure("The host went away before it had sent everything. Deploy again.")
        return data

    def check_present(self, wait_s: float = 0) -> None:
        while select.select([STDIN], [], [], wait_s)[0]:
            if not os.read(STDIN, tarfile.RECORDSIZE):
                raise Failure("The host went away before the switch. Deploy again.")


def deploy(host: Host, interrupt: bool) -> Path:
    try:
        with tarfile.open(fileobj=host, mode="r|") as archive:  # type: ignore[call-overload]
            archive.extraction_filter = lambda member, _: member  # the user's own files
            archive.extractall(incoming)
        staged = incoming / "release"
        manifest = read_manifest(staged)
        if (incoming / "libraries").exists():
            os.sync()
            move(incoming / "libraries", root / "libraries" / manifest.libraries)
        program = root / "programs" / manifest.program
        if not (program / "ready").exists():
            build(program, manifest, incoming / "code", host)
        run_module(program, host, "health", staged, manifest.robot)
        host.check_present()
        check_idle(interrupt)
        return shelve(staged, program)
    finally:
        shutil.rmtree(incoming, ignore_errors=True)


def build(program: Path, manifest: Manifest, code: Path, host: Host) -> None:
    """In its final place, since numba's cache and a virtual environment both record their paths."""
    venv.create(program, clear=True, symlinks=True)  # without pip, so it needs no python3-venv
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(program)}))
    code.rename(packages / "lingodroids")
    (packages / "libraries.pth").write_text(f"{root / 'libraries' / manifest.libraries}\n")
    (packages / "pyaudio").symlink_to(manifest.pyaudio)
    (program / "robot-python").symlink_to(sys.executable)
    entry = "from lingodroids.tools.cli import main; main()"
    command = shlex.join([str(program / "bin/python"), "-I", "-c", entry])
    (program / "lingodroids").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (program / "lingodroids").chmod(0o700)
    say("Compiling the kernels, which takes about a minute")
    run_module(program, host, "warm_up")
    os.sync()
    (program / "ready").touch()


def run_module(program: Path, host: Host, name: str, *arguments: str | Path) -> None:
    command = [program / "bin/python", "-I", "-m", f"lingodroids.tools.deploy.{name}", *arguments]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=STDERR) as process:
        try:
            while process.poll() is None:
                host.check_present(POLL_S)
        finally:
            process.kill()
    if process.returncode:
        raise Failure("The new release failed its check, as above. The robot keeps what it had.")


def shelve(staged: Path, program: Path) -> Path:
    """Number a release, unless it is the current one again."""
    manifest = read_manifest(staged)
    if current.exists() and (current / MANIFEST).read_text() == (staged / MANIFEST).read_text():
        return current.resolve()
    numbers = [int(each.name.partition("-")[0]) for each in root.glob("releases/[0-9]*")]
    release = root / "releases" / f"{max(numbers, default=0) + 1}-{manifest.version}"
    (staged / "program").symlink_to(program)
    if current.exists():
        (staged / "previous").symlink_to(current.resolve())
    move(staged, release)
    return release


def previous() -> Path:
    if not (current / "previous").exists():
        raise Failure("There is no earlier release on this robot. Deploy the one that you want.")
    return (current / "previous").resolve()


def prune() -> None:
    chain = [current.joinpath(*["previous"] * steps) for steps in range(KEPT_RELEASES)]
    kept = {each.resolve().name: read_manifest(each) for each in chain if each.exists()}
    needed = {*kept, *(name for each in kept.values() for name in (each.program, each.libraries))}
    for kind in ("releases", "programs", "libraries"):
        for folder in list((root / kind).iterdir()):
            if folder.name not in needed:  # moved first, lest half of it pass for the whole
                shutil.rmtree(folder.rename(incoming))


def main(flags: list[str]) -> None:
    os.umask(0o077)
    root.mkdir(exist_ok=True)
    with (root / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure("Another deploy is at work on this robot. Wait for it to end.") from None
        (root / "next").unlink(missing_ok=True)  # what a power cut may have left
        shutil.rmtree(incoming, ignore_errors=True)
        check_idle("interrupt" in flags)
        linger()
        release = previous() if "rollback" in flags else deploy(Host(), "interrupt" in flags)
        switch(release)
        prune()
    print(f"{read_manifest(release).robot} is running release {release.name}")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except Failure as failure:
        sys.exit(str(failure))
    except OSError as error:  # such as a full disk
        sys.exit(f"Stopped by the robot's system: {error}")

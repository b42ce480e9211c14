"""The robot's half of `lingodroids deploy`.

The host sends this file to the robot's bare Python, so it imports only the standard library.
Nothing that the service uses is changed in place: a release is made ready beside it, and then one
link, `current`, moves. docs/deploy.md shows the folders.
"""

import fcntl
import glob
import json
import os
import select
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import time
import venv
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

ROOT = "lingodroids-robot"  # in the home folder
UNIT, MANIFEST = "lingodroids.service", "release.json"
KEPT_RELEASES = 3
SILENCE_S = 120  # from the host, while it sends
START_S = 180
STEADY_S = 3
POLL_S = 0.2
STDIN, STDERR = 0, 2

root = Path.home() / ROOT
current, incoming = root / "current", root / "incoming"


class Manifest(NamedTuple):
    format: int
    version: str
    robot: str
    port: int
    pyaudio: str  # the folder of the robot's own
    # Digests, of which the first two name folders that releases share.
    libraries: str
    program: str
    settings: str


class Failure(Exception):
    """Names the cause and the cure."""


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


def switch(release: Path) -> None:
    """Run a release, or else the one that ran before. It needs nothing more from the host."""
    before = current.resolve() if current.exists() else None
    say(f"Starting release {release.name}")
    since = time.time()
    start(release)
    if healthy(read_manifest(release).port):
        return
    log = ["journalctl", f"--user-unit={UNIT}", f"--since=@{since:.0f}", "--lines=30", "-o", "cat"]
    say(subprocess.run(log, capture_output=True, text=True).stdout.rstrip())
    failed = f"Release {release.name} did not start, and its log is above."
    if before and before != release:
        start(before)
        state = "runs again" if healthy(read_manifest(before).port) else "is back, and fails too"
        raise Failure(f"{failed} Release {before.name} {state}.")
    systemctl("disable", "--now")
    raise Failure(f"{failed} The service is off. Correct the cause, and deploy again.")


def start(release: Path) -> None:
    if status()["ActiveState"] not in ("inactive", "failed"):
        systemctl("stop")  # first, so that it saves its map under its own release
    for name in ("site.toml", "site.key"):
        link(root / name, Path("current", name))
    link(root / "lingodroids", Path("current/program/lingodroids"))
    command, unit = Path.home() / ".local/bin/lingodroids", Path.home() / ".config/systemd/user"
    if not os.path.lexists(command):
        link(command, root / "lingodroids")
    shutil.copy(release / UNIT, root / "next")
    os.sync()  # a robot's computer is often switched off without warning
    move(root / "next", unit / UNIT)
    link(current, Path("releases", release.name))
    os.sync()
    systemctl("enable")  # which also reloads the unit
    systemctl("restart")


def healthy(port: int) -> bool:
    """Whether the service comes to listen on its port, and keeps running."""
    deadline, steady_since = time.monotonic() + START_S, time.monotonic()
    while (now := time.monotonic()) < deadline and (state := status())["Result"] == "success":
        if udp_sockets(port).isdisjoint(open_files(state["MainPID"])):
            steady_since = now
        if now - steady_since >= STEADY_S:
            return True
        time.sleep(POLL_S)
    return False


def udp_sockets(port: int) -> set[str]:
    """Those bound to a port, as `open_files` names them."""
    tables = [path.read_text().splitlines()[1:] for path in Path("/proc/net").glob("udp*")]
    rows = [row.split() for table in tables for row in table]
    return {f"socket:[{row[9]}]" for row in rows if row[1].endswith(f":{port:04X}")}


def open_files(pid: str) -> list[str]:
    """None for a stopped service, whose pid is 0."""
    names = []
    for file in glob.glob(f"/proc/{pid}/fd/*"):  # noqa: PTH207 (this one lets a process end)
        with suppress(OSError):  # closed while we looked
            names.append(str(Path(file).readlink()))
    return names


def check_idle(interrupt: bool) -> None:
    """A robot holds a log open from the start of a run until its end, and at no other time."""
    if not interrupt and any(name.endswith(".mcap") for name in open_files(status()["MainPID"])):
        raise Failure("The robot is in a run. Wait for the run to end, or give --interrupt.")


def linger() -> None:
    """Without this, a user's services run only while the user is logged in."""
    user = str(os.getuid())
    shown = subprocess.run(["loginctl", "show-user", user], capture_output=True, text=True)
    enable = ["loginctl", "--no-ask-password", "enable-linger", user]
    if "Linger=yes" not in shown.stdout and subprocess.run(enable, capture_output=True).returncode:
        raise Failure(
            "The service would stop at logout. "
            "Run `sudo loginctl enable-linger $USER` on the robot, and deploy again."
        )


def prune() -> None:
    chain = [current.joinpath(*["previous"] * steps) for steps in range(KEPT_RELEASES)]
    kept = {each.resolve().name: read_manifest(each) for each in chain if each.exists()}
    needed = {*kept, *(name for each in kept.values() for name in (each.program, each.libraries))}
    for kind in ("releases", "programs", "libraries"):
        for folder in list((root / kind).iterdir()):
            if folder.name not in needed:  # moved first, lest half of it pass for the whole
                shutil.rmtree(folder.rename(incoming))


def status() -> dict[str, str]:
    shown = systemctl("show", "--property=ActiveState,Result,MainPID")
    return dict(line.split("=", 1) for line in shown.splitlines())


def systemctl(*words: str) -> str:
    command = ["systemctl", "--user", *words, UNIT]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"{done.stderr}`{shlex.join(command)}` failed. Make it work, and try again.")
    return done.stdout


def read_manifest(release: Path) -> Manifest:
    return Manifest(**json.loads((release / MANIFEST).read_text()))


def link(path: Path, target: Path) -> None:
    """Make or replace a link in one step."""
    (root / "next").symlink_to(target)
    move(root / "next", path)


def move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    source.replace(destination)


def say(text: str) -> None:
    with suppress(BrokenPipeError):  # a switch goes on without its host
        os.write(STDERR, f"{text}\n".encode())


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

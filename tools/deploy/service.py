"""A deployed robot's systemd service: switching it to a release, and seeing that it runs."""

import glob
import os
import shlex
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from lingodroids.tools.deploy.layout import (
    UNIT,
    Failure,
    current,
    link,
    move,
    read_manifest,
    root,
    say,
)

START_S = 180
STEADY_S = 3
POLL_S = 0.2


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


def status() -> dict[str, str]:
    shown = systemctl("show", "--property=ActiveState,Result,MainPID")
    return dict(line.split("=", 1) for line in shown.splitlines())


def systemctl(*words: str) -> str:
    command = ["systemctl", "--user", *words, UNIT]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"{done.stderr}`{shlex.join(command)}` failed. Make it work, and try again.")
    return done.stdout

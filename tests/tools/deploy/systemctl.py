"""Stands in for `systemctl --user`: it runs the installed unit's command, but never restarts it."""

import configparser
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

home = Path.home()
pid, ended, enabled = (home / name for name in ("pid", "ended", "enabled"))


def running():
    return pid.exists() and not ended.exists()


def stop():
    if running():
        os.kill(int(pid.read_text()), signal.SIGTERM)
    while running():
        time.sleep(0.02)
    pid.unlink(missing_ok=True)
    ended.unlink(missing_ok=True)


def start():
    unit = configparser.ConfigParser(interpolation=None)
    text = (home / ".config/systemd/user/lingodroids.service").read_text()
    unit.read_string(text.replace("%h", str(home)))
    watch = '"$@" & echo $! > ~/p; mv ~/p ~/pid; wait $!; echo $? > ~/e; mv ~/e ~/ended'
    command = ["sh", "-c", watch, "sh", *shlex.split(unit["Service"]["ExecStart"])]
    with (home / "journal").open("w") as log:
        folder = unit["Service"]["WorkingDirectory"]
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, start_new_session=True)
    while not pid.exists():
        time.sleep(0.02)


match sys.argv[1:]:
    case ["--user", "show", "--property=Version"]:
        print("Version=stand-in")
    case ["--user", "show", _, "lingodroids.service"]:
        failed = ended.exists() and int(ended.read_text())
        print(f"ActiveState={'active' if running() else 'inactive'}")
        print(f"Result={'exit-code' if failed else 'success'}")
        print(f"MainPID={int(pid.read_text()) if running() else 0}")
    case ["--user", "enable", "lingodroids.service"]:
        enabled.touch()
    case ["--user", "disable", "--now", "lingodroids.service"]:
        enabled.unlink()
        stop()
    case ["--user", "stop", "lingodroids.service"]:
        stop()
    case ["--user", "restart", "lingodroids.service"]:
        stop()
        start()
    case words:
        sys.exit(f"The stand-in does not know {words}")

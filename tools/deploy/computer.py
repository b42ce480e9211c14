"""What a robot's computer is, and whether it is fit to run a robot."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lingodroids.errors import UserError
from lingodroids.tools.deploy.layout import ROOT
from lingodroids.tools.deploy.ssh import Ssh

MACHINES = ("x86_64", "aarch64")  # those for which numba has wheels
OLDEST_GLIBC = (2, 28)  # of numpy's, scipy's and numba's wheels
OLDEST_PYTHON = (3, 14)
LEAST_FREE_GB = 1.5  # the libraries take 0.7
NEWER_LINUX = "Install a 64-bit Ubuntu 26.04, or later."


class Computer(NamedTuple):
    """The facts that survey.sh prints. One that it could not learn is empty."""

    user: str
    system: str
    machine: str
    bits: str
    glibc: str
    free_kib: str
    groups: str
    device_groups: str
    systemd: str
    addresses: str
    python: str
    python_version: str
    pyaudio: str
    libraries: str

    @property
    def platform(self) -> str:
        return "{}-manylinux_{}_{}".format(self.machine, *OLDEST_GLIBC)

    def faults(self) -> Iterator[str]:
        """Each with its cure."""
        if self.system != "Linux":
            yield f"It runs {self.system}, not Linux. {NEWER_LINUX}"
            return
        if self.bits != "64":
            yield f"Its Linux is {self.bits}-bit, and numba needs 64. {NEWER_LINUX}"
        elif self.machine not in MACHINES:
            yield f"Its processor is {self.machine}. Use an {' or '.join(MACHINES)} computer."
        if _numbers(self.glibc) < OLDEST_GLIBC:
            needed = "glibc {}.{} or later".format(*OLDEST_GLIBC)
            yield f"It has {self.glibc or 'no glibc'}, and needs {needed}. {NEWER_LINUX}"
        if _numbers(self.python_version) < OLDEST_PYTHON:
            found = f"Its Python is {self.python_version}" if self.python else "No Python was found"
            needed = "{}.{} or later".format(*OLDEST_PYTHON)
            yield f"{found}. Install {needed}, and give its path there with --python."
        elif not self.pyaudio:
            yield (
                f"{self.python} lacks PyAudio 0.2.13 or later. For the distribution's Python, "
                "run `sudo apt install python3-pyaudio` there."
            )
        if (free_gb := int(self.free_kib or 0) * 1024 / 1e9) < LEAST_FREE_GB:
            yield (
                f"Its home folder has {free_gb:.1f} GB free, and needs {LEAST_FREE_GB}. "
                f"Make room, such as by moving ~/{ROOT}/runs elsewhere."
            )
        lacking = [each for each in self.device_groups.split() if each not in self.groups.split()]
        if "dialout" in self.device_groups.split() and "uucp" in lacking:
            lacking.remove("uucp")  # it owns the serial ports only where there is no dialout
        if lacking and self.user != "root":
            yield (
                f"{self.user} may not use its devices. "
                f"Run `sudo usermod -aG {','.join(lacking)} {self.user}` there, and reboot it."
            )
        if not self.systemd:
            yield (
                f"It has no systemd for {self.user}: `systemctl --user status` fails over ssh. "
                "Use a Linux that boots with systemd, and install libpam-systemd."
            )


def survey(ssh: Ssh, python: str) -> Computer:
    with ssh.running("sh", "-s", "--", ROOT, python) as process:
        printed, _ = process.communicate(Path(__file__).with_name("survey.sh").read_bytes())
    facts = dict(re.findall(r"(?m)^(\w+)=(.*)$", printed.decode(errors="replace")))
    if not facts.keys() >= set(Computer._fields):
        raise UserError(f"{ssh.target} cannot run sh. Give an ordinary account on a Linux robot.")
    return Computer(*(facts[field] for field in Computer._fields))


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))

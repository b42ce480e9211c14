"""The libraries that lingodroids needs, fetched on the host for a robot's Python and platform."""

import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import lingodroids
from lingodroids.errors import UserError
from lingodroids.tools.deploy.computer import Computer

PACKAGE = Path(lingodroids.__file__).parent
HOST_ONLY = ("uv",)
UNUSED = "lz4"  # mcap asks for it, but our logs do not use it, and Python 3.15 has no wheel of it


def requirements() -> list[Requirement]:
    """A clone's own list comes first: an editable install's copy of it goes stale."""
    clone = PACKAGE.with_name("pyproject.toml")
    project = tomllib.loads(clone.read_text("utf-8"))["project"] if clone.exists() else {}
    is_ours = project.get("name") == "lingodroids"
    listed = project["dependencies"] if is_ours else metadata.requires("lingodroids") or []
    needed = [Requirement(line) for line in listed if "extra ==" not in line]
    return sorted((each for each in needed if each.name not in HOST_ONLY), key=str)


def describe(computer: Computer) -> str:
    """Changes when the robot needs other libraries, and can be had with no internet."""
    versions = _installed()
    wanted = [f"{each} {versions.get(canonicalize_name(each.name))}" for each in requirements()]
    return "\n".join([computer.platform, computer.python_version, *wanted])


def fetch(computer: Computer, scratch: Path) -> Path:
    """The host's own versions, wherever the robot can run them, unpacked in a new folder."""
    wanted, pinned, folder = scratch / "wanted.in", scratch / "pinned.txt", scratch / "libraries"
    wanted.write_text("".join(f"{each}\n" for each in requirements()))
    # uv takes the versions in its output file as preferences.
    pinned.write_text("".join(f"{name}=={version}\n" for name, version in _installed().items()))
    (unused := scratch / "unused.txt").write_text(UNUSED)
    _uv(computer, scratch, "compile", wanted, "--excludes", unused, "--output-file", pinned)
    _uv(computer, scratch, "install", "--no-deps", "--requirements", pinned, "--target", folder)
    return folder


def _installed() -> dict[str, str]:
    """Reversed, so that the first on the path wins."""
    found = reversed(list(metadata.distributions()))
    return {canonicalize_name(each.name): each.version for each in found if each.name}


def _uv(computer: Computer, scratch: Path, *words: str | Path) -> None:
    """Not pip, which would judge each dependency's markers by the host's Python and platform."""
    target = ["--python-version", computer.python_version, "--python-platform", computer.platform]
    options = ["--python", sys.executable, "--only-binary", ":all:", "--quiet", *target]
    command = [sys.executable, "-m", "uv", "pip", *words, *options]
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
    if done.returncode:
        raise UserError(
            f"{done.stderr}Cannot fetch the libraries for Python {computer.python_version} on "
            f"{computer.machine}. Connect this computer to the internet or, if a wheel is "
            "missing, choose another Python on the robot with --python."
        )

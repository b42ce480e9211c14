"""The folders of a deployed robot, as docs/deploy.md shows them, and changing them in one step."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

ROOT = "lingodroids-robot"  # in the home folder
UNIT, MANIFEST = "lingodroids.service", "release.json"
STDERR = 2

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

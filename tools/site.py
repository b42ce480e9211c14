"""A site: the folder that tells the host and the robots about each other."""

import os
import re
import secrets
from pathlib import Path
from typing import Literal, NamedTuple

from lingodroids import __version__
from lingodroids.dtmf.beeps import MAX_ROBOTS
from lingodroids.errors import UserError
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.host.agenda import ExperimentSettings
from lingodroids.link.address import Address, split_address
from lingodroids.messages import HOST
from lingodroids.onboard.devices import DeviceSettings
from lingodroids.onboard.settings import RobotSettings
from lingodroids.settings import Count, Settings, convert, overlay, read_text, read_toml
from lingodroids.sim.recipes import RECIPES
from lingodroids.sim.settings import Recipe

SITE_FILE, KEY_FILE = "site.toml", "site.key"
TEMPLATE = Path(__file__).with_name(SITE_FILE)
KEY_BYTES = 32
HERE = Path()
NAME_RULE = "up to 32 of a-z, 0-9, _ and -, from a letter, other than host, site or truth"


class Robot(DeviceSettings, frozen=True, kw_only=True):
    address: Address


class SiteSettings(Settings, frozen=True, kw_only=True):
    version: Literal[1] = 1  # of this format
    lingodroids_version: str = __version__
    seed: Count = 1
    recipe: Recipe = "improved"
    host: Address
    robots: dict[str, Robot]
    experiment: ExperimentSettings = ExperimentSettings()
    language: LanguageSettings = LanguageSettings()
    robot: RobotSettings = RobotSettings()

    def __post_init__(self) -> None:
        self.experiment.check_games(self.language)
        if not 2 <= len(self.robots) <= MAX_ROBOTS:
            raise ValueError(f"Expected 2 to {MAX_ROBOTS} `robots`, got {len(self.robots)}")
        for name in self.robots:  # each is also a folder's and a file's name
            if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", name) or name in (HOST, "site", "truth"):
                raise ValueError(f"Expected a robot's name of {NAME_RULE}, got {name!r}")
        try:
            endpoints = set(map(split_address, self.addresses.values()))
        except UserError as error:  # so that the message names the file
            raise ValueError(str(error).rstrip(".")) from error
        if len(endpoints) < len(self.addresses):
            raise ValueError("Expected a different address for the host and for each robot")

    @property
    def caption(self) -> str:
        return f"A field run: {self.recipe} recipe."

    @property
    def addresses(self) -> dict[str, str]:
        return {HOST: self.host} | {name: robot.address for name, robot in self.robots.items()}


class Site(NamedTuple):
    folder: Path
    settings: SiteSettings

    def key(self) -> bytes:
        return read_key(self.folder / KEY_FILE)

    def robot(self, name: str) -> Robot:
        if name not in self.settings.robots:
            names = ", ".join(self.settings.robots)
            raise UserError(f"{self.folder / SITE_FILE} has no robot {name}. Choose from: {names}.")
        return self.settings.robots[name]

    def calibration_file(self, name: str) -> Path:
        """What `calibrate` measured on a robot. The file may not exist."""
        self.robot(name)
        return self.folder / f"{name}.toml"


def read_site(folder: Path) -> Site:
    """From a site's folder, or from its site.toml."""
    path = folder if folder.is_file() else folder / SITE_FILE
    if not path.exists():
        raise UserError(f"There is no {path}. Give --site, or make one with `lingodroids init`.")
    table = read_toml(path) | {"lingodroids_version": __version__}
    recipe = RECIPES[convert(table, SiteSettings, path).recipe]
    rules = {key: value for key, value in recipe.items() if key != "simulation"}
    rules = overlay(rules, {"robot": {"record": True}})
    return Site(path.parent, convert(overlay(rules, table), SiteSettings, path))


def read_field_settings(run: Path) -> SiteSettings:
    """The site's settings as they were when a run began."""
    path = run / "settings.toml"
    if not path.is_file() or "host" not in (table := read_toml(path)):
        raise UserError(f"{run} is not a field run's folder. Give one that `host` wrote.")
    return convert(table, SiteSettings, path)


def read_key(path: Path) -> bytes:
    text = read_text(path, 1000).strip()
    if not re.fullmatch(f"[0-9a-fA-F]{{{2 * KEY_BYTES}}}", text):
        raise UserError(f"{path} is not a key. Copy it again from the host's site.")
    return bytes.fromhex(text)


def write_key(folder: Path) -> None:
    with open(folder / KEY_FILE, "x", opener=lambda path, mode: os.open(path, mode, 0o600)) as file:
        file.write(secrets.token_hex(KEY_BYTES) + "\n")


def init(folder: Path, /) -> None:
    """Write a commented site file and a private key.

    Parameters
    ----------
    folder
        The site's folder, which is made if need be.
    """
    for name in (SITE_FILE, KEY_FILE):
        if (folder / name).exists():
            raise UserError(f"{folder / name} exists already. Give another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    write_key(folder)
    (folder / SITE_FILE).write_bytes(TEMPLATE.read_bytes())
    with (folder / ".gitignore").open("a") as file:
        file.write(f"\n{KEY_FILE}\n")
    print(f"Now put your computers' addresses and devices in {folder / SITE_FILE}")

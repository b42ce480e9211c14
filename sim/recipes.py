"""A run's settings, in layers: the defaults, a recipe, a settings file, and the command's flags."""

import math
from pathlib import Path
from typing import Any

import msgspec

from lingodroids import __version__
from lingodroids.errors import UserError
from lingodroids.settings import convert, overlay, read_toml
from lingodroids.sim.settings import Recipe, RunSettings
from lingodroids.sim.world import BUILT_IN

RECIPES: dict[Recipe, dict[str, Any]] = {
    "improved": {},
    "paper": {
        "language": {
            "prototype": "peak",
            "visited_frames_only": False,
            "imagination_moves_visited": True,
            "imagined_radius_m": 0.0,
            "reach_m": 1.5,
            "crowd_reach_m": 1.5,
            "goodwill_m": 0.0,
            "come_closer": False,
            "give_way": False,
            "overhear": False,
            "synonym_m": 0.0,
            "quorum": 0.0,
        },
        "robot": {
            "mapping": {"scan_matching": False, "learn_odometry": False},
            "hearing": {"decide_by": "loudness"},
        },
        # The paper's speakers and microphones were tuned to its range, as `calibrate` would do.
        "simulation": {"sound": {"gain_error_db": 0.0}},
    },
}


def compose(file: Path | None, flags: dict[str, Any]) -> RunSettings:
    table = read_changes(file) if file else {}
    if len({layer["recipe"] for layer in (table, flags) if "recipe" in layer}) > 1:
        raise UserError(f"{file} is for the {table['recipe']} recipe. Leave out --recipe.")
    table = overlay(table, flags) | {"lingodroids_version": __version__}
    recipe = convert(table, RunSettings, "The options").recipe
    return convert(overlay(RECIPES[recipe], table), RunSettings, f"The {recipe} recipe")


def quick(settings: RunSettings) -> RunSettings:
    """The same experiment with a tenth of the games."""
    table = msgspec.to_builtins(settings)
    games = {kind: math.ceil(count / 10) for kind, count in table["experiment"]["games"].items()}
    return msgspec.convert(overlay(table, {"experiment": {"games": games}}), RunSettings)


def read_changes(file: Path) -> dict[str, Any]:
    return located(read_toml(file), file.parent, file)


def located(table: dict[str, Any], folder: Path, source: object) -> dict[str, Any]:
    """A checked table of settings, whose world file is found from the folder that it lay in."""
    world = convert(table, RunSettings, source).world
    return table if world in BUILT_IN else table | {"world": str(folder / world)}

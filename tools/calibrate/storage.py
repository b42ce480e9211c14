"""A robot's own file in the site: what `calibrate` measured, laid over the site's settings."""

import sys
from typing import Any

import msgspec

from lingodroids.onboard.calibration import Calibration
from lingodroids.settings import convert, overlay, read_toml
from lingodroids.tools.site import Site


def load_calibration(site: Site, robot: str) -> Calibration:
    settings = site.settings.robot
    shared = msgspec.to_builtins({"hearing": settings.hearing, "wheels": settings.mapping.wheels})
    table = overlay(shared, _measured(site, robot))
    return convert(table, Calibration, site.calibration_file(robot))


def save_calibration(site: Site, robot: str, changes: dict[str, Any]) -> None:
    file = site.calibration_file(robot)
    table = overlay({"version": Calibration().version} | _measured(site, robot), changes)
    draft = file.with_suffix(".new")
    draft.write_bytes(msgspec.toml.encode(table))
    draft.replace(file)
    print(f"Saved in {file}", file=sys.stderr)


def _measured(site: Site, robot: str) -> dict[str, Any]:
    file = site.calibration_file(robot)
    return read_toml(file) if file.exists() else {}

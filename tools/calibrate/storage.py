"""A robot's own file in the site: what `calibrate` measured, laid over the site's settings."""

import sys
from typing import Any

import msgspec

from lingodroids import disk
from lingodroids.onboard.calibration import Calibration
from lingodroids.settings import convert, overlay, read_toml
from lingodroids.tools.site import Site


def load_calibration(site: Site, robot: str) -> Calibration:
    settings = site.settings.robot
    shared = msgspec.to_builtins({"hearing": settings.hearing, "wheels": settings.mapping.wheels})
    table = overlay(shared, measured(site, robot))
    return convert(table, Calibration, site.calibration_file(robot))


def save_calibration(site: Site, robot: str, changes: dict[str, Any]) -> None:
    file = site.calibration_file(robot)
    table = overlay({"version": Calibration().version} | measured(site, robot), changes)
    disk.save(file, msgspec.toml.encode(table))
    print(f"Saved in {file}", file=sys.stderr)


def measured(site: Site, robot: str) -> dict[str, Any]:
    file = site.calibration_file(robot)
    return read_toml(file) if file.exists() else {}

"""A map on disk: a NumPy archive of plain arrays."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from lingodroids import disk
from lingodroids.archives import open_archive
from lingodroids.geometry import Pose
from lingodroids.mapping.links import Links
from lingodroids.mapping.local_views import LocalViews
from lingodroids.mapping.perception import Outfit
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.settings import MappingSettings

VERSION = 1
MAX_BYTES = 4_000_000_000  # unpacked


class Header(msgspec.Struct, frozen=True):
    settings: MappingSettings
    outfit: Outfit | None
    anchor: int
    offset: Pose


def save_map(slam: RatSlam, path: Path) -> None:
    # Views hardly compress, and trying takes fifteen times as long, in the middle of a game.
    with disk.replacing(path) as file:
        np.savez(file, **_arrays(slam))


def is_saved_in(slam: RatSlam, path: Path) -> bool:
    """Whether a file holds exactly this map."""
    ours = _arrays(slam)
    with open_archive(path, "map", VERSION, MAX_BYTES) as saved:
        return set(saved) == set(ours) and all(np.array_equal(saved[k], ours[k]) for k in ours)


def _arrays(slam: RatSlam) -> dict[str, Any]:
    chart, perception = slam.map, slam.perception
    header = Header(
        slam.settings, perception.outfit if perception else None, slam.anchor, slam.offset
    )
    arrays: dict[str, Any] = {
        "version": VERSION,
        "header": msgspec.json.encode(header),
        "poses": chart.poses,
        "heirs": chart.heirs,
        "born": chart.born,
        "links": chart.links.table,
    }
    if perception:
        arrays["odometer"] = perception.odometer.knowledge
        for name, views in perception.senses.items():
            arrays |= _pack(name, views)
    return arrays


def load_map(path: Path) -> RatSlam:
    """The map as it was saved. The robot may be anywhere in it, and finds out by driving."""
    with open_archive(path, "map", VERSION, MAX_BYTES) as arrays:
        return _restore(arrays)


def _restore(arrays: Any) -> RatSlam:
    header = msgspec.json.decode(arrays["header"].item(), type=Header)
    slam = RatSlam(header.settings)
    chart = slam.map
    chart.poses, chart.heirs, chart.born = arrays["poses"], arrays["heirs"], arrays["born"].tolist()
    chart.live, chart.links = np.unique(chart.heirs), Links(arrays["links"])
    slam.wake(header.anchor, header.offset)
    if header.outfit:
        perception = slam.equip(header.outfit)
        perception.odometer.knowledge = arrays["odometer"]
        for name, views in perception.senses.items():
            _unpack(name, views, arrays)
    return slam


def _pack(name: str, views: LocalViews) -> dict[str, Any]:
    """Views differ in length, so each of their parts is stored end to end."""
    memories = views.memories.values()
    parts = {
        f"{name}_{k}": np.concatenate(part) for k, part in enumerate(zip(*memories, strict=True))
    }
    lengths = [[len(part) for part in view] for view in memories]
    return {f"{name}_cells": list(views.memories), f"{name}_lengths": lengths, **parts}


def _unpack(name: str, views: LocalViews, arrays: Any) -> None:
    ends = arrays[f"{name}_lengths"].cumsum(axis=0).T
    parts = [np.split(arrays[f"{name}_{k}"], each[:-1]) for k, each in enumerate(ends)]
    for cell, *view in zip(arrays[f"{name}_cells"].tolist(), *parts, strict=True):
        views.learn(cell, tuple(view))

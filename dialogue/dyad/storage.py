"""A trained pair and a checkpoint on disk: NumPy archives of plain arrays."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import jax
import msgspec
import numpy as np

from lingodroids import disk
from lingodroids.archives import open_archive
from lingodroids.dialogue.dyad.agents import Pair, newborn
from lingodroids.dialogue.dyad.settings import DyadSettings

VERSION = 1
MAX_BYTES = 200_000_000  # unpacked
PAIR_FILE = "pair.npz"
SHIPPED = Path(__file__).with_name(PAIR_FILE)


class Trained(NamedTuple):
    settings: DyadSettings
    pair: Pair

    @property
    def digest(self) -> str:
        weights = b"".join(np.asarray(each).tobytes() for each in jax.tree.leaves(self.pair))
        return hashlib.sha256(weights).hexdigest()[:16]


def load_pair(path: Path) -> Trained:
    """From a pair's file, or from the folder that training wrote."""

    def like(settings: DyadSettings) -> Pair:
        return newborn(settings.task, settings.agents, np.random.default_rng(0))

    return Trained(*load(path / PAIR_FILE if path.is_dir() else path, "pair", like))


def save(path: Path, settings: DyadSettings, tree: Any) -> None:
    with disk.replacing(path) as file:
        np.savez(file, version=VERSION, settings=msgspec.json.encode(settings), **_named(tree))


def load[Tree](
    path: Path, kind: str, like: Callable[[DyadSettings], Tree]
) -> tuple[DyadSettings, Tree]:
    """The stored settings, and arrays in the form that `like` gives for those settings."""
    with open_archive(path, kind, VERSION, MAX_BYTES) as stored:
        settings = msgspec.json.decode(stored["settings"].item(), type=DyadSettings)
        form = like(settings)
        arrays = [_checked(name, stored[name], each) for name, each in _named(form).items()]
    return settings, jax.tree.unflatten(jax.tree.structure(form), arrays)


def _named(tree: Any) -> dict[str, Any]:
    leaves = jax.tree.leaves_with_path(tree)
    return {jax.tree_util.keystr(path, simple=True, separator="."): each for path, each in leaves}


def _checked(name: str, array: Any, like: Any) -> Any:
    if (array.shape, array.dtype) != (like.shape, like.dtype) or not np.isfinite(array).all():
        raise ValueError(f"{name} does not fit the settings")
    return array

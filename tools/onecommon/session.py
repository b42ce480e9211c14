"""What `selfplay` and `play` share: their settings, their folder and their agent."""

import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec

from lingodroids import __version__, disk
from lingodroids.dialogue.onecommon.cores import Cast
from lingodroids.dialogue.onecommon.rules import Rules
from lingodroids.errors import UserError
from lingodroids.host.run_folder import create_run_folder
from lingodroids.settings import Count, Settings, convert, overlay, read_toml
from lingodroids.tools.jax_setup import prepare_jax


class Session(Settings, frozen=True):
    version: Literal[1] = 1
    lingodroids_version: str = __version__
    seed: Count = 1
    reader: str = ""  # its file, or nothing for the one that is shipped
    rules: Rules = Rules()

    def open_folder(self, out: Path | None) -> Path:
        folder = create_run_folder(out)
        print(f"Writing to {folder}", file=sys.stderr)
        disk.save(folder / "settings.toml", msgspec.toml.encode(self))
        return folder


def compose(
    defaults: dict[str, Any], file: Path | None, seed: int | None, reader: Path | None
) -> Session:
    table = overlay(defaults, read_toml(file) if file else {})
    options = {"seed": seed, "reader": reader and str(reader.resolve())}
    given = {name: value for name, value in options.items() if value is not None}
    return convert(table | given | {"lingodroids_version": __version__}, Session, file or "Options")


@dataclass(frozen=True)
class Trained:
    """Loads our player, in whichever process calls it."""

    reader: str

    def check(self) -> None:
        """Find a missing extra or a bad file before anything is written."""
        prepare_jax()
        if self.reader:
            from lingodroids.dialogue.onecommon.reader import Reader

            if not Reader.load(Path(self.reader)).schooling.referents:
                raise UserError(f"{self.reader} knows no phrases. Train it without --no-referents.")

    def __call__(self) -> Cast:
        prepare_jax()
        from lingodroids.dialogue.onecommon.player import Player
        from lingodroids.dialogue.onecommon.reader import Reader

        reader = Reader.load(Path(self.reader)) if self.reader else Reader.shipped()
        reader.warm()
        return partial(Player, reader)

"""What a robot leaves in its folder, beside its log."""

from pathlib import Path

import msgspec

from lingodroids.mapping.storage import save_map
from lingodroids.onboard.mind import Mind
from lingodroids.tum import write_tum

LEXICONS_VERSION = 1


def save_mind(mind: Mind, folder: Path) -> None:
    mind.slam.finish()
    save_map(mind.slam, folder / "map.npz")
    write_tum(folder / "trajectory.tum", mind.slam.trajectory())
    lexicons = {"version": LEXICONS_VERSION, "entries": list(mind.player.journal.values())}
    (folder / "lexicons.json").write_bytes(msgspec.json.encode(lexicons))

"""What a robot leaves in its folder, beside its log, and the marked map that it starts from."""

from pathlib import Path

import msgspec

from lingodroids.errors import UserError
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.storage import load_map, save_map
from lingodroids.onboard.marks import Marks
from lingodroids.onboard.mind import Mind
from lingodroids.tum import write_tum

LEXICONS_VERSION = 1
MAP, MARKS = "map.npz", "marks.json"


def save_mind(mind: Mind, folder: Path) -> None:
    mind.slam.finish()
    save_map(mind.slam, folder / MAP)
    write_tum(folder / "trajectory.tum", mind.slam.trajectory())
    lexicons = {"version": LEXICONS_VERSION, "entries": list(mind.player.journal.values())}
    (folder / "lexicons.json").write_bytes(msgspec.json.encode(lexicons))


def save_marked(slam: RatSlam, marks: Marks, folder: Path) -> None:
    """The map first: a newer map still holds the places that older marks name."""
    if marks != Marks() or folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        save_map(slam, folder / MAP)
        draft = folder / f"{MARKS}.part"
        draft.write_bytes(msgspec.json.encode(marks))
        draft.replace(folder / MARKS)


def load_marked(folder: Path) -> tuple[RatSlam, Marks] | None:
    if not folder.exists():
        return None
    try:
        marks = msgspec.json.decode((folder / MARKS).read_bytes(), type=Marks)
    except (OSError, msgspec.DecodeError) as error:
        raise UserError(
            f"Cannot read the keep-out lines in {folder}: {error}. Remove it, and mark them again."
        ) from error
    return None if marks == Marks() else (load_map(folder / MAP), marks)

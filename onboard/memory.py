"""What a robot keeps on disk from one run to the next: its marked map, and the emergency stop."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from lingodroids import disk
from lingodroids.errors import UserError
from lingodroids.mapping.odometer import Odometer
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.settings import WheelSettings
from lingodroids.mapping.storage import load_map, save_map
from lingodroids.messages import Teleoperate
from lingodroids.onboard.marks import Marks
from lingodroids.onboard.mind import Mind


class Memory:
    def __init__(self, folder: Path, robot: str) -> None:
        self._halt = folder / f"{robot}-halted"
        self._map = folder / f"{robot}-marks" / "map.npz"
        self._marks = self._map.with_name("marks.json")
        self.is_halted = self._halt.exists()
        self._kept = Marks()

    def load_marked(self, wheels: WheelSettings) -> tuple[RatSlam, Marks] | None:
        if not self._map.parent.exists():
            return None
        try:
            self._kept = msgspec.json.decode(self._marks.read_bytes(), type=Marks)
        except (OSError, msgspec.DecodeError) as error:
            raise UserError(
                f"Cannot read the keep-out lines in {self._map.parent}: {error}. "
                "Remove that folder, and mark them again."
            ) from error
        if self._kept == Marks():
            return None
        slam = load_map(self._map)
        if slam.perception and slam.settings.wheels != wheels:
            slam.settings = replace(slam.settings, wheels=wheels)
            slam.perception.odometer = Odometer(wheels)
        return slam, self._kept.whole()

    def keep(self, mind: Mind, is_last: bool = False) -> None:
        """Store whatever has changed, before the host is told of it."""
        if mind.tether.is_halted != self.is_halted:
            self.is_halted = mind.tether.is_halted
            disk.make_folder(self._halt.parent)
            disk.save(self._halt, b"") if self.is_halted else self._halt.unlink(missing_ok=True)
        marks = mind.marks.whole()
        is_due = marks != self._kept or (is_last and marks != Marks())
        if is_due and isinstance(mind.order, Teleoperate):
            # The map first: a newer map still holds the places that older marks name.
            disk.make_folder(self._map.parent)
            save_map(mind.slam, self._map)
            disk.save(self._marks, msgspec.json.encode(marks))
            self._kept = marks

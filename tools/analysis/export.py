"""`lingodroids export`."""

import tempfile
from importlib.util import find_spec
from pathlib import Path

from lingodroids.errors import UserError
from lingodroids.tools.analysis.stored_run import StoredRun


def export(run: Path, /, *, out: Path | None = None) -> None:
    """Write a run as a ROS 2 bag of standard message types.

    Parameters
    ----------
    run
        A run folder, finished or not.
    out
        The bag's folder, which must be new. The default is rosbag in the run's folder.
    """
    if find_spec("rosbags") is None:
        raise UserError("export needs an extra. Install it: pip install 'lingodroids[ros]'")
    from lingodroids.tools.analysis.ros_bag import write_bag

    bag = out or run / "rosbag"
    if bag.exists():
        raise UserError(f"{bag} exists already. Give a new folder with --out.")
    stored = StoredRun(run)
    bag.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=bag.parent) as scratch:  # so that no half bag is left
        draft = Path(scratch, bag.name)
        counts = write_bag(stored, draft)
        draft.rename(bag)
    for topic, count in sorted(counts.items()):
        print(f"{count:9,} {topic}")
    print(f"Bag: {bag}")

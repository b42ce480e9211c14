"""`lingodroids onecommon scenarios`."""

from pathlib import Path
from typing import Literal

from lingodroids import disk
from lingodroids.dialogue.onecommon.task import encode_scenarios, generate
from lingodroids.errors import UserError
from lingodroids.seeds import stream
from lingodroids.tools.progress import progress_bar

MAX_COUNT = 10_000


def scenarios(
    file: Path, /, *, shared: Literal[4, 5, 6] = 5, count: int = 100, seed: int = 1
) -> None:
    """Generate scenarios as the paper did, and write them in its authors' format.

    Parameters
    ----------
    file
        The JSON file to write. It must be new.
    shared
        How many of a view's 7 dots both players see.
    count
        How many scenarios.
    seed
        The same seed gives the same scenarios.
    """
    if not 1 <= count <= MAX_COUNT or seed < 0:
        raise UserError(f"Give --count from 1 to {MAX_COUNT}, and --seed from 0.")
    if file.exists():
        raise UserError(f"{file} exists already. Give a new name.")
    disk.make_folder(file.parent)
    rng = stream(seed, "scenarios", str(shared))
    with progress_bar() as progress:
        made = [generate(rng, shared) for _ in progress.track(range(count))]
    disk.save(file, encode_scenarios(made))

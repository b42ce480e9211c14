"""What a training run leaves for analysis. Reading it takes no JAX."""

from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from lingodroids.dialogue.dyad.messages import EpisodePlayed
from lingodroids.dialogue.dyad.settings import Recipe
from lingodroids.errors import UserError

SUMMARY_FILE, BEHAVIOUR_FILE, CURVE_FILE = "summary.json", "behaviour.json", "curve.csv"


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """Returns are on the scale of the paper's Figure 3."""

    version: Literal[1] = 1
    recipe: Recipe
    seed: int
    epochs: int
    median_return: float  # of the means of 50 fresh batches of 128 episodes
    mean_return: float  # of the same episodes
    blind_return: float  # the median for a rotation, on the same episodes
    informed_return: float  # and for a caregiver that sees the needs
    final_training_return: float  # the mean of the last 100 epochs, as the paper plots it
    relations: dict[str, float | None]
    cpu_s: float


class Behaviour(msgspec.Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    even_actions: list[float]  # each action's share of the even rounds
    odd_actions: list[float]
    action_given_last: list[float | None]  # the relation's strength in each round from 1
    example: EpisodePlayed


class Run(NamedTuple):
    summary: Summary
    behaviour: Behaviour
    curve: NDArray[np.float64]  # each epoch's mean return


def read_run(folder: Path) -> Run:
    try:
        return Run(
            msgspec.json.decode((folder / SUMMARY_FILE).read_bytes(), type=Summary),
            msgspec.json.decode((folder / BEHAVIOUR_FILE).read_bytes(), type=Behaviour),
            np.loadtxt(folder / CURVE_FILE, delimiter=",", skiprows=1, usecols=1, ndmin=1),
        )
    except (OSError, ValueError) as error:
        raise UserError(f"{folder} is damaged ({error}). Remove it, and run again.") from error

"""The paper's Table 4 and its significance tests, from finished runs."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from lingodroids.dialogue.onecommon.corpus import VARIANTS, Variant
from lingodroids.dialogue.onecommon.task import DOTS


class Kind(NamedTuple):
    title: str
    dialogue: bool
    relations: bool
    paper: tuple[float, float, float]  # per cent right, on each of the test sets
    as_released: bool = False  # follows the authors' code where that differs from their paper


KINDS = {
    "context-mlp": Kind("Context only (MLP)", False, False, (27.90, 28.74, 29.59)),
    "context-rn": Kind("Context only (RN)", False, True, (31.94, 30.22, 32.40)),
    "dialogue-mlp": Kind("Dialogue (MLP)", True, False, (40.27, 40.89, 43.82)),
    "dialogue-rn-code": Kind("Dialogue (RN as coded)", True, True, (43.09, 44.00, 49.44), True),
    "dialogue-rn": Kind("Dialogue (RN as written)", True, True, (43.09, 44.00, 49.44)),
}
AS_WRITTEN = "dialogue-rn"  # worse on the validation set than as coded, so trained only if asked


class Run(msgspec.Struct, frozen=True, kw_only=True):
    """A model, as it was after the epoch with the lowest validation loss."""

    version: Literal[1] = 1
    kind: str
    seed: int
    training_lines: int
    max_epochs: int
    valid_losses: list[float]  # after each epoch
    correct: dict[Variant, str]  # a 0 or 1 for each line of a test set
    cpu_s: float

    def marks(self, variant: Variant) -> NDArray[np.float64]:
        return np.array([mark == "1" for mark in self.correct[variant]], float)


class Accuracy(NamedTuple):
    model: str
    test_set: Variant
    percent: float
    deviation: float | None  # between seeds
    paper: float


class Comparison(NamedTuple):
    model: str
    against: str
    points: float
    p: float


def table_4(runs: Sequence[Run]) -> list[Accuracy]:
    """The full test set has the mean over seeds; the other two have the best seed's model."""
    rows = []
    for name in _kinds(runs):
        for variant, paper in zip(VARIANTS, KINDS[name].paper, strict=True):
            counted = _of(name, runs) if variant == "full" else [_best(name, runs)]
            percents = [100 * run.marks(variant).mean() for run in counted]
            deviation = float(np.std(percents)) if len(percents) > 1 else None
            rows.append(Accuracy(name, variant, float(np.mean(percents)), deviation, paper))
    return rows


def comparisons(runs: Sequence[Run]) -> list[Comparison]:
    """Paired t-tests on the uncorrelated test set, of each best model against chance and others."""
    marks = {name: _best(name, runs).marks("uncorrelated") for name in _kinds(runs)}
    marks = {"random": np.array([1 / DOTS])} | marks
    rows = []
    for against, model in combinations(marks, 2):
        gains = marks[model] - marks[against]
        rows.append(Comparison(model, against, 100 * float(gains.mean()), _p_value(gains)))
    return rows


def _p_value(gains: NDArray[np.float64]) -> float:
    """Two-sided."""
    if np.ptp(gains) == 0:
        return 0.0 if gains.any() and len(gains) > 1 else 1.0
    t = gains.mean() / gains.std(ddof=1) * math.sqrt(len(gains))
    return float(2 * stdtr(len(gains) - 1, -abs(t)))


def _kinds(runs: Sequence[Run]) -> list[str]:
    return [name for name in KINDS if _of(name, runs)]


def _of(kind: str, runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.kind == kind]


def _best(kind: str, runs: Sequence[Run]) -> Run:
    return min(_of(kind, runs), key=lambda run: min(run.valid_losses))

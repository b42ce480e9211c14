"""A dyad's settings, in layers: the defaults, a recipe, a file, the flags, and a condition."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from lingodroids import __version__
from lingodroids.errors import UserError
from lingodroids.settings import Count, Fraction, Settings, convert, overlay, read_toml

Recipe = Literal["improved", "paper"]
Condition = Literal["none", "one-sided", "dialogue", "one-sided-half", "dialogue-half"]
Words = Annotated[int, Meta(ge=1, le=64)]
Units = Annotated[int, Meta(ge=1, le=512)]

MAX_BATCH_SIZE = 40_000_000  # its gradient takes some 5 GB


class Task(Settings, frozen=True):
    needs: Annotated[int, Meta(ge=1, le=20)] = 6
    rounds: Annotated[int, Meta(ge=2, le=50)] = 20  # a longer neglect overflows float32
    child_words: Words = 3
    caregiver_words: Words = 3
    speaks_every: Annotated[int, Meta(ge=1, le=10)] = 1  # in rounds: the paper's 1/f
    shocks: Fraction = 0.0  # each need's chance, each round, of being drawn anew


class Agents(Settings, frozen=True):
    hidden: Units = 24
    embedding: Units = 20
    senses: Literal["log", "raw"] = "log"  # how the child feels its needs


class Learning(Settings, frozen=True):
    epochs: Annotated[int, Meta(ge=1, le=1_000_000)] = 2000
    batch: Annotated[int, Meta(ge=2, le=100_000)] = 128
    rate: Annotated[float, Meta(gt=0, le=1)] = 0.007
    final_rate: Fraction = 0.05  # as a part of the first
    weight_decay: Fraction = 0.0
    beta2: Annotated[float, Meta(ge=0.5, le=0.9999)] = 0.99  # Adam's
    clip: Literal["norm", "entries"] = "norm"
    credit: Literal["advantage", "return"] = "advantage"
    entropy: Fraction = 0.15  # the bonus for exploring, which falls to nothing
    opening: Annotated[float, Meta(gt=0, le=100)] = 8.0  # the weight of the first needs + 1 rounds


class DyadSettings(Settings, frozen=True):
    version: Literal[1] = 1  # of this format
    lingodroids_version: str = __version__
    recipe: Recipe = "improved"
    seed: Annotated[Count, Meta(lt=2**62)] = 1
    task: Task = Task()
    agents: Agents = Agents()
    learning: Learning = Learning()

    def __post_init__(self) -> None:
        size = self.learning.batch * self.task.rounds * self.agents.hidden
        if size > MAX_BATCH_SIZE:
            raise ValueError(f"Expected batch * rounds * hidden <= {MAX_BATCH_SIZE}, got {size}")


RECIPES: dict[Recipe, dict[str, Any]] = {
    "improved": {},
    "paper": {
        "agents": {"hidden": 50, "senses": "raw"},
        "learning": {
            "epochs": 4000,
            "batch": 2000,
            "rate": 0.001,
            "final_rate": 1.0,
            "weight_decay": 0.05,
            "beta2": 0.999,
            "clip": "entries",
            "credit": "return",
            "entropy": 0.0,
            "opening": 1.0,
        },
    },
}
CONDITIONS: dict[Condition, dict[str, int]] = {
    "none": {"speaks_every": 1, "child_words": 1, "caregiver_words": 1},
    "one-sided": {"speaks_every": 1, "caregiver_words": 1},
    "dialogue": {"speaks_every": 1},
    "one-sided-half": {"speaks_every": 2, "caregiver_words": 1},
    "dialogue-half": {"speaks_every": 2},
}


def compose(file: Path | None, flags: dict[str, Any]) -> DyadSettings:
    table = read_toml(file) if file else {}
    convert(table, DyadSettings, file)
    if len({layer["recipe"] for layer in (table, flags) if "recipe" in layer}) > 1:
        raise UserError(f"{file} is for the {table['recipe']} recipe. Leave out --recipe.")
    table = overlay(table, flags) | {"lingodroids_version": __version__}
    recipe = convert(table, DyadSettings, "The options").recipe
    return convert(overlay(RECIPES[recipe], table), DyadSettings, f"The {recipe} recipe")


def under(condition: Condition, settings: DyadSettings) -> DyadSettings:
    for words in ("child_words", "caregiver_words"):
        if words not in CONDITIONS[condition] and getattr(settings.task, words) == 1:
            raise UserError(f"The condition {condition} needs task.{words} over 1. Raise it.")
    task = msgspec.structs.replace(settings.task, **CONDITIONS[condition])
    return msgspec.structs.replace(settings, task=task)


def condition_of(task: Task) -> str:
    """The paper's condition that a task is, or else a description."""
    if task.child_words == task.caregiver_words == 1:
        return "none"
    if task.child_words == 1 or task.speaks_every > 2:
        return f"{task.child_words} and {task.caregiver_words} words, f = 1/{task.speaks_every}"
    name = "one-sided" if task.caregiver_words == 1 else "dialogue"
    return f"{name}-half" if task.speaks_every == 2 else name

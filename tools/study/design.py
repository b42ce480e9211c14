"""A study file, and the conditions that it stands for: its variants in each cell of its grid."""

import graphlib
import itertools
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from lingodroids.errors import UserError
from lingodroids.host.agenda import Stage
from lingodroids.settings import Count, Settings, convert, overlay, read_toml
from lingodroids.sim import recipes
from lingodroids.sim.resume import check_maps_suit
from lingodroids.sim.settings import RunSettings

MAX_RUNS = 10_000
ONLY_VARIANT = "base"

Table = dict[str, Any]
Seeds = Annotated[tuple[Count, ...], msgspec.Meta(min_length=1)]


class Variant(RunSettings, frozen=True):
    """The keys of a variant's table. A run's settings are among them, but are checked later."""

    seeds: Seeds | None = None
    baseline: str | None = None
    parent: str | None = msgspec.field(default=None, name="from")
    stage: Stage | None = None

    def __post_init__(self) -> None:
        if (self.parent is None) != (self.stage is None):
            raise ValueError("Expected both `from` and `stage`, or neither")
        if self.stage is Stage.EXPLORATION:
            raise ValueError("Expected a later `stage`, as nothing comes before exploration")


class StudyFile(Settings, frozen=True, kw_only=True):
    version: Literal[1] = 1
    title: str = ""
    seeds: Seeds
    baseline: str = ""
    quick: bool = False
    resume: bool = True
    settings: Table = msgspec.field(default_factory=dict)
    grid: Table = msgspec.field(default_factory=dict)
    variants: dict[str, Table] = msgspec.field(default_factory=dict)


class Condition(NamedTuple):
    name: str
    variant: str
    cell: Table  # by the dotted key of each of the grid's axes
    settings: RunSettings
    seeds: tuple[int, ...]
    baseline: str  # a condition's name, as `parent` is, or else empty
    parent: str
    stage: Stage | None


class Design(NamedTuple):
    title: str
    resume: bool
    conditions: dict[str, Condition]


def read_design(path: Path) -> Design:
    """Every condition's settings are checked here, before anything runs."""
    file = convert(read_toml(path), StudyFile, path)
    variants = _variants(file, path)
    axes = dict(_leaves(file.grid))
    for key, values in axes.items():
        if not isinstance(values, list) or not values:
            raise UserError(f"{path}: the grid's `{key}` lists no values. Write [one, another].")
    seeds = sum(len(variant.seeds or file.seeds) for variant, _ in variants.values())
    if seeds * math.prod(map(len, axes.values())) > MAX_RUNS:
        raise UserError(f"{path} asks for over {MAX_RUNS:,} runs. Split it, or thin its grid.")
    cells = [dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values())]
    conditions = {}
    for (name, (variant, changes)), cell in itertools.product(variants.items(), cells):
        title = _name(file, name, cell)
        baseline = file.baseline if variant.baseline is None else variant.baseline
        baseline = _name(file, baseline, cell) if baseline in variants else baseline
        conditions[title] = Condition(
            name=title,
            variant=name,
            cell=cell,
            settings=_settings(file, changes, cell, path, title),
            seeds=tuple(dict.fromkeys(variant.seeds or file.seeds)),
            baseline="" if baseline == title else baseline,
            parent=_name(file, variant.parent, cell) if variant.parent else "",
            stage=variant.stage,
        )
    for condition in conditions.values():
        _check_relations(condition, conditions, path)
    return Design(file.title or path.stem, file.resume, conditions)


def _variants(file: StudyFile, path: Path) -> dict[str, tuple[Variant, Table]]:
    """Each with its changes to the base settings, which include those of its parent."""
    run_keys = RunSettings.__struct_fields__
    variants, changes = {}, {}
    for name, table in (file.variants or {ONLY_VARIANT: {}}).items():
        own = {key: value for key, value in table.items() if key not in run_keys}
        variants[name] = convert(own, Variant, f"{path}, {name}")
        changes[name] = {key: value for key, value in table.items() if key in run_keys}
    parents = {name: [each.parent] for name, each in variants.items() if each.parent is not None}
    try:
        for name in graphlib.TopologicalSorter(parents).static_order():
            if name not in variants:
                choices = ", ".join(variants)
                raise UserError(
                    f"{path} has no variant {name} to start from. Choose from: {choices}."
                )
            for parent in parents.get(name, ()):
                changes[name] = overlay(changes[parent], changes[name])
    except graphlib.CycleError as error:
        circle = " and ".join(dict.fromkeys(error.args[1]))
        raise UserError(f"{path}: `from` goes in a circle at {circle}. Remove one.") from error
    return {name: (variant, changes[name]) for name, variant in variants.items()}


def _settings(file: StudyFile, changes: Table, cell: Table, path: Path, name: str) -> RunSettings:
    source, table = f"{path}, {name}", overlay(file.settings, changes)
    if twice := cell.keys() & dict(_leaves(changes)):
        raise UserError(f"{source}: the grid sets `{min(twice)}` too. Set it in one place.")
    for key, value in cell.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        table = overlay(table, value)
    if "seed" in table:
        raise UserError(f"{source}: a study sets each run's `seed`. List them under `seeds`.")
    settings = recipes.compose(None, recipes.located(table, path.parent, source))
    return recipes.quick(settings) if file.quick else settings


def _check_relations(condition: Condition, conditions: dict[str, Condition], path: Path) -> None:
    name, baseline, parent = condition.name, condition.baseline, condition.parent
    if baseline and baseline not in conditions:
        choices = "; ".join(conditions)
        raise UserError(f"{path} has no {baseline} to be the baseline. Choose from: {choices}.")
    if baseline and not set(condition.seeds) & set(conditions[baseline].seeds):
        raise UserError(f"{path}: {name} shares no seed with its baseline. Give both the same.")
    if parent and (lacking := set(condition.seeds) - set(conditions[parent].seeds)):
        raise UserError(f"{path}: {name} starts from {parent}. Give that seed {min(lacking)} too.")
    if parent:
        check_maps_suit(
            conditions[parent].settings, condition.settings, f"{name}'s parent {parent}"
        )


def _name(file: StudyFile, variant: str, cell: Table) -> str:
    """An axis goes by the last part of its key, unless another ends alike."""
    ends = [key.rpartition(".")[2] for key in cell]
    parts = [
        f"{end if ends.count(end) == 1 else key}={spelt(value)}"
        for end, (key, value) in zip(ends, cell.items(), strict=True)
    ]
    return ", ".join([variant, *parts] if file.variants or not cell else parts)


def spelt(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _leaves(table: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value

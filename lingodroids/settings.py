"""Typed settings, read from the TOML files that users write."""

import copy
import functools
import io
import operator
import re
import sys
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import inspect

from lingodroids.errors import UserError

MAX_TOML_BYTES = 2_000_000

Positive = Annotated[float, msgspec.Meta(gt=0, le=sys.float_info.max)]
NonNegative = Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Count = Annotated[int, msgspec.Meta(ge=0)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A group of settings. A misspelt key is an error, never a silent default."""


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) > max_bytes:
        raise UserError(f"{path} is over the limit of {max_bytes / 1e6:g} MB. Make it smaller.")
    return data


def read_text(path: Path, max_bytes: int, errors: str = "strict") -> str:
    """Without a byte-order mark, and with every kind of line end as a newline."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path, max_bytes)), "utf-8-sig", errors).read()
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_TOML_BYTES)
    try:
        return tomllib.loads(text)
    except ValueError as error:  # not only TOMLDecodeError: a number can be too long to parse
        place = re.search(r"at line (\d+)", str(error))
        # Escaped, to show a no-break space or a curly quote for what it is.
        culprit = ascii(text.split("\n")[int(place[1]) - 1][:80]) if place else "it"
        raise UserError(f"{path} is not valid TOML: {error}. Correct {culprit}.") from error
    except RecursionError as error:
        raise UserError(f"{path} nests too deeply. Flatten it.") from error


def convert[Group: Settings](table: dict[str, Any], group: type[Group], source: object) -> Group:
    """Check a table against a group of settings. Errors name the source and the key."""
    try:
        return msgspec.convert(table, group)
    except msgspec.ValidationError as error:
        problem = _with_entry_named(str(error), table, group).replace("`$.", "`")
        problem = problem.replace(f"`float` <= {sys.float_info.max}", "a finite number")
        raise UserError(f"{source}: {problem}. {_cure(str(error), group)}") from error


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """The base table with the changes laid over it, table by table."""
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = overlay(base[key], value) if both_tables else value
    return merged


def keys(group: type[Settings]) -> dict[str, inspect.Field]:
    """By dotted name, tables included. The name skips the places in lists and tables of names."""
    return dict(_keys(inspect.type_info(group), ""))


def choices(field: inspect.Field) -> list[str]:
    """The values that a key may have, if they are few."""
    for kind in _within(field.type):
        if isinstance(kind, inspect.LiteralType):
            return list(map(str, kind.values))
        if isinstance(kind, inspect.EnumType):
            return [str(member.value) for member in kind.cls]
    return []


def _keys(table: inspect.Type, prefix: str) -> Iterator[tuple[str, inspect.Field]]:
    for kind in _within(table):
        for field in kind.fields if isinstance(kind, inspect.StructType) else ():
            yield prefix + field.encode_name, field
            yield from _keys(field.type, f"{prefix}{field.encode_name}.")


def _within(kind: inspect.Type) -> list[inspect.Type]:
    match kind:
        case inspect.CollectionType(item_type=inner) | inspect.DictType(value_type=inner):
            return _within(inner)
        case inspect.UnionType(types=options):
            return [inner for option in options for inner in _within(option)]
    return [kind]


def _with_entry_named(problem: str, table: dict[str, Any], group: type[Settings]) -> str:
    """msgspec says `robots[...]` of any robot. Drop them from the last, until the problem goes."""
    if not (place := re.search(r"at `\$\.([\w.]+)\[\.\.\.\]", problem)):
        return problem
    rest = copy.deepcopy(table)
    entries = functools.reduce(operator.getitem, place[1].split("."), rest)
    while True:
        name, _ = entries.popitem()
        try:
            msgspec.convert(rest, group)
        except msgspec.ValidationError as error:
            if str(error) == problem:
                continue
        return problem.replace("[...]", f".{name}", 1)


def _cure(problem: str, group: type[Settings]) -> str:
    problem, _, path = problem.partition(" - at `$.")
    known, place = keys(group), re.sub(r"\[.*?\]|`", "", path)
    if unknown := re.search(r"unknown field `(.*)`", problem):
        return _nearest(unknown[1], place, [key.rpartition(".")[::2] for key in known])
    if problem.startswith("Invalid enum value") and place in known:
        return f"Choose from: {', '.join(choices(known[place]))}."
    if re.match(r"Expected `(int|float|bool)`, got `str`", problem):
        return "Write numbers, true and false without quotes."
    if problem.startswith("Expected `array`, got"):
        return "Write a list in [brackets], and head each table of a list with [[two]]."
    tables = {key.rpartition(".")[0] for key in known} - {place}
    if problem.endswith("got `object`") and (like := get_close_matches(place, tables, 1, 0.8)):
        return f"Did you mean the table `{like[0]}`?"
    return "Add it." if "missing required field" in problem else "Correct that value."


def _nearest(unknown: str, place: str, known: list[tuple[str, str]]) -> str:
    """Among pairs of a table and a key: itself elsewhere, or else a like one, here if any."""
    here, anywhere = [key for table, key in known if table == place], [key for _, key in known]
    for candidates, cutoff in (anywhere, 1), (here, 0.6), (anywhere, 0.7):
        for key in get_close_matches(unknown.lower(), candidates, 1, cutoff):
            guess = "" if key == unknown else f"Did you mean `{key}`? "
            homes = [f"in `{t}`" if t else "above the first table" for t, k in known if k == key]
            return guess.strip() if key in here else f"{guess}It belongs {' or '.join(homes)}."
    return f"Choose from: {', '.join(here)}."

"""Typed settings, read from the TOML files that users write."""

import difflib
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import msgspec.inspect

from lingodroids.errors import UserError

MAX_TOML_BYTES = 2_000_000

Positive = Annotated[float, msgspec.Meta(gt=0, le=sys.float_info.max)]
NonNegative = Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Count = Annotated[int, msgspec.Meta(ge=0)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A group of settings. A misspelt key is an error, never a silent default."""


Group = TypeVar("Group", bound=Settings)


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise UserError(f"{path} is over the limit of {max_bytes / 1e6:g} MB. Make it smaller.")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, MAX_TOML_BYTES))
    except ValueError as error:  # not only TOMLDecodeError: a number can be too long to parse
        raise UserError(f"{path} is not valid TOML: {error}. Correct it there.") from error
    except RecursionError as error:
        raise UserError(f"{path} nests too deeply. Flatten it.") from error


def convert(table: dict[str, Any], group: type[Group], source: object) -> Group:
    """Check a table against a group of settings. Errors name the source and the key."""
    try:
        return msgspec.convert(table, group)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`")
        problem = problem.replace(f"`float` <= {sys.float_info.max}", "a finite number")
        raise UserError(f"{source}: {problem}. {_cure(problem, group)}") from error


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """The base table with the changes laid over it, table by table."""
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = overlay(base[key], value) if both_tables else value
    return merged


def _cure(problem: str, group: type[Settings]) -> str:
    fields = list(_fields(msgspec.inspect.type_info(group)))
    if unknown := re.search(r"unknown field `(.*?)`", problem):
        keys = [key for key, _ in fields]
        [nearest] = difflib.get_close_matches(unknown[1].lower(), keys, n=1, cutoff=0)
        moved = nearest == unknown[1]
        return "It belongs in another table." if moved else f"Did you mean `{nearest}`?"
    if problem.startswith("Invalid enum value"):
        for key, kind in fields:
            is_culprit = problem.endswith((f"`{key}`", f".{key}`"))
            if is_culprit and isinstance(kind, msgspec.inspect.LiteralType):
                return f"Choose from: {', '.join(map(str, kind.values))}."
    if problem.startswith("Expected `array`, got `object`"):
        return "Write a list in [brackets], and head each table of a list with [[two]]."
    return "Add it." if "missing required field" in problem else "Correct that value."


def _fields(kind: msgspec.inspect.Type) -> Iterator[tuple[str, msgspec.inspect.Type]]:
    if isinstance(kind, msgspec.inspect.StructType):
        for field in kind.fields:
            yield field.encode_name, field.type
            yield from _fields(field.type)
    elif isinstance(kind, msgspec.inspect.CollectionType):
        yield from _fields(kind.item_type)
    elif isinstance(kind, msgspec.inspect.DictType):
        yield from _fields(kind.value_type)

"""Reading a versioned NumPy archive of plain arrays."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from lingodroids.errors import UserError

DAMAGE = zipfile.BadZipFile, zlib.error, LookupError, ValueError, TypeError, msgspec.MsgspecError


@contextmanager
def open_archive(path: Path, kind: str, version: int, max_bytes: int) -> Iterator[Any]:
    """Whatever goes wrong as the caller unpacks the arrays is also put down to the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise UserError(f"{path} unpacks to over {max_bytes / 1e9:g} GB, which is too big.")
        with np.load(path) as arrays:
            if arrays["version"] > version:
                raise UserError(f"{path} is in a newer {kind} format. Upgrade lingodroids.")
            yield arrays
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except DAMAGE as error:
        problem = f"{path} is damaged or not a {kind} ({error})"
        raise UserError(f"{problem}. Give a {kind}.npz.") from error

"""How the inner loops are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile with numba on first use, cache on disk, and keep the signature for type checkers."""
    compiled = numba.njit(cache=True, error_model="numpy")(function)
    return cast(Callable[Arguments, Result], compiled)


def inlined(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A part of a kernel whose call would cost as much as its work."""
    compiled = numba.njit(error_model="numpy", forceinline=True)(function)
    return cast(Callable[Arguments, Result], compiled)

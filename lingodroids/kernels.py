"""How the inner loops are compiled."""

from collections.abc import Callable
from typing import cast

import numba

from lingodroids.errors import UserError


def kernel[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Compile with numba on first use, cache on disk, and keep the signature for type checkers."""
    return _cached(function, liberties=False)


def pixel_kernel[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """A kernel whose last digits do not matter, so that the CPU's vector unit can do its sums."""
    return _cached(function, liberties={"reassoc", "contract", "arcp", "nsz"})


def inlined[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """A part of a kernel whose call would cost as much as its work."""
    compiled = numba.njit(error_model="numpy", fastmath=False, forceinline=True)(function)
    return cast(Callable[Arguments, Result], compiled)


def _cached[**Arguments, Result](
    function: Callable[Arguments, Result], liberties: bool | set[str]
) -> Callable[Arguments, Result]:
    try:
        compiled = numba.njit(cache=True, error_model="numpy", fastmath=liberties)(function)
    except RuntimeError as error:  # numba has tried beside the code, and then the user's cache
        raise UserError(
            "Compiled code cannot be kept in the installation or in ~/.cache. "
            "Set NUMBA_CACHE_DIR to a folder that you can write in."
        ) from error
    return cast(Callable[Arguments, Result], compiled)

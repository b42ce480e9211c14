"""What a command does before it imports JAX."""

import os
import platform
from importlib.util import find_spec
from pathlib import Path

from lingodroids.errors import UserError


def prepare_jax() -> None:
    if not (find_spec("jax") and find_spec("optax")):
        raise UserError("This needs JAX. Install the extra: pip install 'lingodroids[dialogue]'")
    # The products are too small to share out: more threads would only take more processor time.
    os.environ.setdefault("PJRT_NPROC", "1")
    # Compiled code suits one processor, and a cluster's machines may share a home folder.
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    compiled = caches / "lingodroids" / f"jax-{platform.node()}"
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(compiled))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")

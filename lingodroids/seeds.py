"""Named random streams, so that one consumer's draws never shift another's."""

import numpy as np


def stream(seed: int, *names: str) -> np.random.Generator:
    key = tuple("/".join(names).encode())
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))

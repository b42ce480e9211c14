"""New words: two consonant-vowel syllables, like the paper's kuzo and pize."""

from collections.abc import Container

import numpy as np

SYLLABLES = [consonant + vowel for consonant in "bcdfghjklmnprstvwxyz" for vowel in "aeiou"]


def invent(taken: Container[str], rng: np.random.Generator) -> str:
    while True:
        word = "".join(SYLLABLES[index] for index in rng.integers(len(SYLLABLES), size=2))
        if word not in taken:
            return word

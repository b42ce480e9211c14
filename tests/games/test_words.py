import re

import numpy as np

from lingodroids.games.words import invent


def test_words_are_two_consonant_vowel_syllables_and_never_one_that_is_taken():
    taken, rng = set(), np.random.default_rng(0)
    for _ in range(2000):  # blind draws would repeat about 200 times
        taken.add(invent(taken, rng))
    assert len(taken) == 2000
    assert all(re.fullmatch(r"([b-df-hj-np-tv-z][aeiou]){2}", word) for word in taken)

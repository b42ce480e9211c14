"""How strongly the words and the actions depend on each other: the paper's Figures 4 to 6."""

import numpy as np
from numpy.typing import NDArray

Tokens = NDArray[np.integer]  # (round, episode)


def strength(outcome: Tokens, given: Tokens) -> float | None:
    """RS(X|Y) = 1 - H(X|Y) / H(X), which a constant variable does not have."""
    if not outcome.size or np.ptp(outcome) == 0 or np.ptp(given) == 0:
        return None
    together = _entropy(outcome * (given.max() + 1) + given)
    return 1 - (together - _entropy(given)) / _entropy(outcome)


def relations(
    child: Tokens, caregiver: Tokens, actions: Tokens, speaks_every: int
) -> dict[str, float | None]:
    """Each choice given the latest one before it, pooled over the rounds after the first."""
    spoken = np.arange(speaks_every, len(actions), speaks_every)
    return {
        "action|action": strength(actions[1:], actions[:-1]),
        "action|care_s": strength(actions[1:], caregiver[:-1]),
        "action|child_s": strength(actions[spoken], child[spoken]),
        "care_s|child_s": strength(caregiver[spoken], child[spoken]),
        "child_s|care_s": strength(child[spoken], caregiver[spoken - 1]),
    }


def shares(tokens: Tokens, kinds: int = 0) -> NDArray[np.float64]:
    return np.bincount(tokens.ravel(), minlength=kinds) / tokens.size


def _entropy(tokens: Tokens) -> float:
    chances = shares(tokens)
    return float(-chances @ np.log(chances, out=np.zeros_like(chances), where=chances > 0))

import jax
import numpy as np
import pytest
from scipy.special import expit, log_softmax

from lingodroids.dialogue.dyad import learning, needs
from lingodroids.dialogue.dyad.settings import compose

# Two chunks, of which one is padded, and a last cycle that is cut short.
SETTINGS = compose(
    None,
    {
        "recipe": "paper",
        "task": {"needs": 3, "rounds": 5, "speaks_every": 2, "caregiver_words": 2, "shocks": 0.1},
        "agents": {"hidden": 4, "embedding": 3},
        "learning": {"batch": learning.CHUNK + 30},
    },
)


class Plain:
    """An agent as the paper describes it, in float64 and with no short cuts."""

    def __init__(self, weights):
        self.weights = weights
        self.hidden = self.cell = np.zeros((4, SETTINGS.learning.batch))

    def listen(self, token, *levels):
        weights = self.weights
        sums = weights.inputs @ np.vstack([weights.embedding[token].T, *levels])
        sums += weights.recurrent @ self.hidden + weights.biases.sum(axis=0)[:, None]
        admit, keep, candidate, show = np.split(sums, 4)
        self.cell = expit(keep) * self.cell + expit(admit) * np.tanh(candidate)
        self.hidden = expit(show) * np.tanh(self.cell)

    def choose(self, rows, die):
        scores = self.weights.readout @ self.hidden + self.weights.readout_bias[:, None]
        logs = log_softmax(scores[rows], axis=0)
        value = (np.exp(logs).cumsum(axis=0) > die).argmax(axis=0)
        return value, logs[value, np.arange(len(die))]


def plain_loss_and_return(pair, chance):
    child, caregiver = map(Plain, pair)
    levels, logs = [chance.child.start.astype(float)], np.zeros(chance.child.dice.shape)
    reply = np.full(SETTINGS.learning.batch, 5)
    for now in range(5):
        child.listen(reply, levels[-1])
        if now % 2 == 0:
            word, logs[now] = child.choose(slice(None), chance.child.dice[now])
            child.listen(2 + word, levels[-1])
            caregiver.listen(word)
        reply, of_reply = caregiver.choose(slice(2), chance.caregiver[now, 0])
        action, of_action = caregiver.choose(slice(2, None), chance.caregiver[now, 1])
        caregiver.listen(3 + reply)
        logs[now] += of_reply + of_action
        new = np.where(np.c_[[1, 2, 3]] == action, -1, levels[-1] * np.c_[np.log([3.5, 4.5, 5.5])])
        levels.append(np.where(np.isnan(chance.child.shocks[now]), new, chance.child.shocks[now]))
    rewards = -((np.array(levels) + 4) ** 2).sum(axis=1)
    returns = np.array([0.5 ** np.arange(6 - now) @ rewards[now:] for now in range(6)])
    return -(logs * returns[:5]).sum(), returns.mean() / 100


def test_the_papers_gradient_is_that_of_a_plain_model():
    task, rng = SETTINGS.task, np.random.default_rng(0)
    model = learning.newborn_model(SETTINGS)
    chance = needs.chance(task, SETTINGS.learning.batch, 1, "test")
    slope, achieved = learning.gradient(model, chance, 0, task, SETTINGS.agents, SETTINGS.learning)
    weights, form = jax.tree.flatten(jax.tree.map(lambda each: np.array(each, float), model.pair))
    assert achieved == pytest.approx(
        plain_loss_and_return(form.unflatten(weights), chance)[1], 1e-5
    )

    for index, found in enumerate(jax.tree.leaves(slope.pair)):
        nudge, losses = 1e-8 * rng.normal(size=found.shape), []
        for sign in (1, -1):
            nudged = [each + sign * nudge if k == index else each for k, each in enumerate(weights)]
            losses.append(plain_loss_and_return(form.unflatten(nudged), chance)[0])
        expected = (losses[0] - losses[1]) / 2
        assert np.vdot(np.asarray(found), nudge) == pytest.approx(expected, rel=2e-3)

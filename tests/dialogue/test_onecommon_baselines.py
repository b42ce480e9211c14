import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.stats import ttest_1samp, ttest_rel

from lingodroids.dialogue.onecommon import baseline_training as training
from lingodroids.dialogue.onecommon.baseline_results import KINDS, Run, comparisons, table_4
from lingodroids.dialogue.onecommon.baselines import newborn
from lingodroids.dialogue.onecommon.corpus import VARIANTS, Line, Turn
from lingodroids.dialogue.onecommon.gru import Gru, last_state
from lingodroids.seeds import stream


def textbook_gru(gru, inputs, padding):
    def step(state, moment):
        driven = [moment[0] @ w + b for w, b in zip(gru.of_input, gru.input_bias, strict=True)]
        reset, update = (jax.nn.sigmoid(driven[n] + state @ gru.of_state[n]) for n in (0, 1))
        candidate = jnp.tanh(driven[2] + reset * (state @ gru.of_state[2] + gru.candidate_bias))
        return jnp.where(moment[1][:, None], state, (1 - update) * candidate + update * state), None

    return jax.lax.scan(step, jnp.zeros_like(inputs[0]), (inputs, padding))[0]


def test_the_gru_and_its_written_out_gradient_are_the_textbooks():
    def drawn(*shape):
        return rng.uniform(-1, 1, shape).astype(np.float32)

    rng = stream(1)
    gru = Gru(tuple(drawn(3, 4, 4)), tuple(drawn(3, 4)), tuple(drawn(3, 4, 4)), drawn(4))
    inputs, padding, weights = drawn(6, 2, 4), np.arange(6)[:, None] < [0, 3], drawn(2, 4)

    def slopes(model):
        both = jax.value_and_grad(lambda *a: jnp.sum(model(*a, padding) * weights), (0, 1))
        return jax.tree.leaves(jax.jit(both)(gru, inputs))

    for ours, theirs in zip(slopes(last_state), slopes(textbook_gru), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def line(*words, selected=0, mine=True):
    return Line(np.zeros((7, 4), np.float32), (Turn(mine, words),), selected)


def test_a_word_needs_ten_uses_and_a_dialogue_counts_once():
    said = ["common"] * 10 + ["rare"] * 9
    words = training.Vocabulary([line(*said), line(*said, mine=False)])
    speaker, *codes = words.encode(line("common", "rare", mine=False))
    assert speaker == training.THEM
    assert codes == [training.FIRST_WORD, training.RARE, training.END_OF_TURN, training.END]


def test_a_baseline_learns_from_words_and_leaves_earlier_epochs_models_alone(monkeypatch):
    monkeypatch.setattr(training, "WIDTHS", np.array([5]))
    lines = [line(*[f"w{n % 2}"] * (1 + n // 15), selected=n % 2) for n in range(30)]
    words, rng = training.Vocabulary([line(*["w0", "w1"] * 10)]), stream(1)
    examples = training.Examples(lines, words)
    epochs = training.epochs(newborn(KINDS["dialogue-rn-code"], len(words), rng), examples, rng)
    first, *_, last = (next(epochs) for _ in range(100))
    assert training.score(first, examples).loss == pytest.approx(np.log(7), abs=0.1)
    assert training.score(last, examples).correct.all()


def test_the_table_averages_seeds_and_tests_the_model_that_validation_chose():
    def run(kind, loss, marks):
        correct = dict.fromkeys(VARIANTS, marks)
        return Run(
            kind=kind,
            seed=1,
            training_lines=1,
            max_epochs=2,
            valid_losses=loss,
            correct=correct,
            cpu_s=0,
        )

    chosen = ["10000", "11000", "01110", "00000", "01110"]
    runs = [run(kind, [2, 1.5], "11111") for kind in KINDS]
    runs += [run(kind, [1, 3], marks) for kind, marks in zip(KINDS, chosen, strict=True)]
    assert [row[2:4] for row in table_4(runs)[:3]] == [(60, 40), (20, None), (20, None)]
    tests = {(each.model, each.against): each for each in comparisons(runs)}
    better, worse = [0, 1, 1, 1, 0], [1, 0, 0, 0, 0]
    assert len(tests) == 15 and tests["dialogue-rn", "dialogue-mlp"].p == 1
    assert tests["dialogue-rn", "context-mlp"][2:] == pytest.approx(
        (40, ttest_rel(better, worse)[1])
    )
    assert tests["dialogue-rn", "random"].p == pytest.approx(ttest_1samp(better, 1 / 7).pvalue)

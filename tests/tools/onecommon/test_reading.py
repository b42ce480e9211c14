import json
import re

import numpy as np
import pytest

from lingodroids.dialogue.onecommon import network
from lingodroids.dialogue.onecommon.corpus import SPLITS, VARIANTS, Corpus


def toy_lines(rng, count):
    """Games in which the dot is named as the darkest or the largest."""
    for _ in range(count):
        view = rng.uniform(-1, 1, (7, 4)).round(2)
        word, dot = [("darkest", view[:, 3].argmin()), ("largest", view[:, 2].argmax())][_ % 2]
        said = f"THEM: pick the {word} dot <eos> YOU: ok {rng.integers(10**6)} <eos> <selection>"
        numbers = " ".join(map(str, view.ravel()))
        yield f"<input> {numbers} </input> <dialogue> {said} </dialogue> <output> {dot} </output>\n"


@pytest.fixture
def toy(tmp_path):
    folder, rng = tmp_path / "aaai2019", np.random.default_rng(0)
    folder.mkdir()
    for split, count in zip(SPLITS, (168, 30, 30), strict=True):
        for variant in VARIANTS:
            name = split if variant == "full" else f"{split}_{variant}"
            (folder / f"{name}.txt").write_text("".join(toy_lines(rng, count)))
    return tmp_path


def test_a_new_reader_learns_a_toy_corpus(call, toy, monkeypatch):
    monkeypatch.setattr(Corpus, "annotated", lambda *_: [])
    for size in "DEPTH", "ROUNDS":  # to halve the time that it takes to compile
        monkeypatch.setattr(network, size, 1)
    out = toy / "reader"
    trained = call("onecommon", "train", "--data", toy, "--out", out, "--seeds", 7, "--epochs", 8)
    assert trained.returncode == 0, trained.stderr
    assert float(re.search(r"2019 valid, full: ([\d.]+)%", trained.stdout)[1]) > 70
    scored = call("onecommon", "evaluate", toy / "aaai2019/test.txt", "--reader", out)
    assert float(re.search(r"Selection: ([\d.]+)% of 30", scored.stdout)[1]) > 70
    assert "is not empty" in call("onecommon", "train", "--data", toy, "--out", out).stderr


def test_predict_prints_a_dot_for_each_line_without_seeing_the_answer(call, toy, reader):
    lines = (toy / "aaai2019/test.txt").read_text().splitlines()
    (toy / "bare.txt").write_text("\r\n".join(line.partition("<output>")[0] for line in lines))
    printed = call("onecommon", "predict", toy / "bare.txt").stdout.splitlines()
    assert (
        np.mean([line.split()[-2] == dot for line, dot in zip(lines, printed, strict=True)]) > 0.6
    )
    first = json.loads(
        call("onecommon", "predict", toy / "bare.txt", "--phrases").stdout.split("\n")[0]
    )
    assert (first["selected"], first["phrases"][0]["text"]) == (int(printed[0]), "the darkest dot")

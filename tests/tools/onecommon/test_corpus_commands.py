import csv
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from lingodroids.dialogue.onecommon.corpus import SPLITS, VARIANTS, Corpus
from lingodroids.errors import UserError
from lingodroids.tools.onecommon import baselines, fetch
from lingodroids.tools.onecommon.stats import stats


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def fetch_locally(tmp_path, monkeypatch):
    """`fetch` into tmp_path/data, from a server of tmp_path/served."""
    monkeypatch.setenv("no_proxy", "*")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        source = f"http://127.0.0.1:{server.server_port}/"
        yield partial(fetch.fetch, data=tmp_path / "data", source=source)
        server.shutdown()


def test_fetch_keeps_only_right_files_and_carries_on(fetch_locally, tmp_path, monkeypatch):
    hello = "ce013625030ba8dba906f756967f9e9ca394464a"  # echo hello | git hash-object --stdin
    monkeypatch.setattr(fetch, "FILES", [fetch.File(f"x/{name}", name, hello) for name in "ab"])
    served, data = tmp_path / "served", tmp_path / "data"
    write(served / "a", b"hello\n")
    with pytest.raises(UserError, match=r"Cannot download .*/b: File not found"):
        fetch_locally()
    (served / "a").unlink()  # so that asking for it again would fail
    write(served / "b", b"hel")
    with pytest.raises(UserError, match="/b came with the wrong hash"):
        fetch_locally()
    assert files_in(data) == ["x/a"]
    write(served / "b", b"hello\n")
    fetch_locally()
    assert files_in(data) == ["x/a", "x/b"] and (data / "x/b").read_bytes() == b"hello\n"
    write(data / "x/b", b"mine")
    with pytest.raises(UserError, match="x/b is not the authors' file"):
        fetch_locally()
    assert (data / "x/b").read_bytes() == b"mine"


def test_the_authors_files_pass_their_hashes_and_make_a_corpus(
    fetch_locally, shared, tmp_path, monkeypatch
):
    """The copy lacks train.txt. The authors' three annotated files are rebuilt from its lines."""
    copy, (train, *others) = shared / "onecommon", fetch.FILES
    assert f"`{train.upstream}` | `{train.blob}`" in (copy / "README.md").read_text()
    lines = b"".join(path.read_bytes() for path in copy.glob("reference/*")).splitlines(True)
    games = sorted(
        map(bytes.__add__, lines[::2], lines[1::2], strict=True), key=lambda game: game.split()[-2]
    )
    parts = iter(np.split(np.random.RandomState(1).permutation(len(games)), [4152, 4671]))
    for file in others:
        if file.name.startswith("reference"):
            write(tmp_path / "served" / file.upstream, b"".join(games[n] for n in next(parts)))
        else:
            write(tmp_path / "served" / file.upstream, (copy / file.name).read_bytes())
    monkeypatch.setattr(fetch, "FILES", others)
    fetch_locally()
    assert len(Corpus(tmp_path / "data").annotated("test")) == 540


@pytest.fixture
def tiny(tmp_path):
    """In each split, two games with 4 dots shared and one with 6. The first is lost."""

    def line(name, shared, player):
        dots = [(n / 10, player / 2, -1, -1 if n < shared else player) for n in range(7)]
        return (
            f"<input> {' '.join(map(str, np.ravel(dots)))} </input> "
            f"<dialogue> YOU: kind of {name} <eos> THEM: maybe </dialogue> <output> 0 </output>\n"
        )

    for split in SPLITS:
        games = [(line(*game, 0), line(*game, 1)) for game in enumerate((4, 4, 6))]
        firsts = [game[0] for game in games]
        texts = "".join(map("".join, games)), "".join(firsts), "".join(firsts[1:])
        for variant, text in zip(VARIANTS, texts, strict=True):
            name = f"{split}_{variant}.txt".replace("_full", "")
            write(tmp_path / "tiny/aaai2019" / name, text.encode())
    nuances = b'{"uncertainty": ["maybe", {"1": "of", "0": "kind"}]}'
    write(tmp_path / "tiny/nuance_dict.json", nuances)
    return tmp_path / "tiny"


def test_stats_gives_every_column_of_a_whole_copy_and_owns_up_to_a_part(tiny, tmp_path, capsys):
    stats(data=tiny, out=tmp_path / "whole")
    shown = " ".join(capsys.readouterr().out.split())
    assert "Dialogues 6 (2,189) 0 (2,279) 3 (2,292) 9 (6,760)" in shown
    assert "Success rate 0.50 (0.66) ? (0.77) 1.00 (0.87) 0.67 (0.77)" in shown
    assert "Uncertainty 100.00 (5.79)" in shown and "lacks" not in shown
    assert (tmp_path / "whole/figure-4.png").stat().st_size > 10_000
    train = tiny / "aaai2019/train.txt"
    train.with_stem("train_partial").write_text(train.read_text().partition("\n")[2])
    train.unlink()
    stats(data=tiny, out=tmp_path / "part")
    shown = " ".join(capsys.readouterr().out.split())
    assert "Dialogues ? (2,189)" in shown and "lacks one player's line in 1 games" in shown


def test_baselines_writes_table_4_and_trains_nothing_twice(tiny, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    # Each kind would take seconds to compile.
    cheap = dict.fromkeys(baselines.KINDS, baselines.KINDS["context-mlp"])
    monkeypatch.setattr(baselines, "KINDS", cheap)
    run = partial(baselines.baselines, data=tiny, out=tmp_path / "out")
    run(seeds=1, epochs=5)
    capsys.readouterr()
    run(seeds=2, epochs=5)
    out, err = capsys.readouterr()
    assert "seed 2" in err and "seed 1" not in err and "Training lines: 6, 0% of" in out
    with (tmp_path / "out/table4.csv").open() as file:
        assert [float(row["percent"]) for row in csv.DictReader(file)] == [100] * 12
    with pytest.raises(UserError, match="is from 5 epochs over 6 lines"):
        run(epochs=6)

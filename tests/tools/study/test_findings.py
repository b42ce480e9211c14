import csv

import msgspec
import pytest

from lingodroids.games.lexicon import LanguageSettings
from lingodroids.host.ground import Ground
from lingodroids.host.results import Results
from lingodroids.host.summary import summarise
from lingodroids.tools.study.design import read_design
from lingodroids.tools.study.findings import Findings
from lingodroids.tools.study.runner import Ledger
from lingodroids.tools.study.trial import Provenance, code_digest, run_name

ODD = "=<u>$\\x$"
MET = {("old", 1): 30, ("old", 2): 40, ("old", 3): 20, ("old", 4): 50}
MET |= {(ODD, 1): 35, (ODD, 2): 46, (ODD, 3): 24}


def test_means_and_differences_pair_by_seed_and_leave_out_a_failed_run(tmp_path):
    file = tmp_path / "study.toml"
    file.write_text(f"seeds = [1, 2, 3, 4]\nbaseline = 'old'\n[variants.old]\n[variants.'{ODD}']")
    ledger = Ledger(failed={run_name(ODD, 4): "<script>"})
    blank = summarise(Ground(Results(("ann", "bob"), LanguageSettings()), 1.5), 0.0, 0.0, None)
    for number, (run, met) in enumerate(MET.items()):
        folder = ledger.finished[run_name(*run)] = tmp_path / str(number)
        folder.mkdir()
        go_to = blank.go_to | {
            "initial": msgspec.structs.replace(blank.go_to["initial"], games=50, met=met)
        }
        summary = msgspec.structs.replace(blank, go_to=go_to)
        made = Provenance(code=(code_digest() if number else "older",))
        (folder / "summary.json").write_bytes(msgspec.json.encode(summary))
        (folder / "provenance.json").write_bytes(msgspec.json.encode(made))
    Findings(read_design(file), ledger).write(tmp_path)

    runs, means = (
        list(csv.DictReader((tmp_path / name).read_text().splitlines()))
        for name in ("runs.csv", "summary.csv")
    )
    assert [(row["condition"], row["status"], row["initial_met"]) for row in runs[-2:]] == [
        (f"'{ODD}", "finished", "0.480000"),
        (f"'{ODD}", "failed", ""),
    ]
    old, odd = (row for row in means if row["measure"] == "initial_met")
    figures = [float(old[key]) for key in ("n", "mean", "sd", "low", "high", "paper")]
    assert figures == pytest.approx([4, 0.7, 0.2582, 0.2891, 1, 0.76], abs=1e-4)
    # Differences of 0.1, 0.12 and 0.08 have an SD of 0.02, and Student's t is 4.3027.
    figures = [float(odd[f"difference_{key}"]) for key in ("n", "mean", "low", "high")]
    assert figures == pytest.approx([3, 0.1, 0.0503, 0.1497], abs=1e-4)

    page = (tmp_path / "report.html").read_text()
    for text in ("Only 7 of 8 runs", "1 of the runs were made by other code", "+5.0 to +15.0"):
        assert text in page
    assert "=&lt;u&gt;" in page
    assert not any(tag in page for tag in ("<u>", "<script>", 'src="http'))
    assert len(list((tmp_path / "figures").iterdir())) == 4

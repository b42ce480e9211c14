import numpy as np
import pytest

from lingodroids.errors import UserError
from lingodroids.mapping.recordings import read_recording
from lingodroids.tools.bench import command, features, warehouse
from lingodroids.tools.bench.cost import Cost, run
from lingodroids.tools.cli import app


def test_a_commands_memory_is_its_own_and_its_failure_is_named(tmp_path):
    ballast = np.ones(25_000_000)
    cost = run(tmp_path, ["--version"])
    assert 5 < cost.peak_mb < ballast.nbytes / 2e6
    assert cost.cpu_s > 0 and cost.wall_s > 0
    with pytest.raises(UserError, match="--count from 1"):
        run(tmp_path, ["onecommon", "scenarios", "file", "--count=0"])


def test_the_table_has_the_growth_and_a_failure_costs_only_its_own_row(call, monkeypatch):
    def time(folder, words):
        [size] = words
        if size == 7:
            raise UserError("Install the extra.")
        (folder / features.OUT).mkdir()
        (folder / features.OUT / "summary.json").write_text('{"simulated_s": 600}')
        return Cost(0.0, size / 2, size + 10.0, 100.0 + size)

    sizes = {"map-broken": 7, "map-sound": 20, "other": 7}
    fakes = {k: features.Feature(lambda _, n: [n], size, "m", time) for k, size in sizes.items()}
    monkeypatch.setattr(command, "FEATURES", fakes)
    result = call("bench", "map")
    [row] = (line for line in result.stdout.splitlines() if "map" in line)
    assert [cell.strip() for cell in row.split("|")[1:-1]] == [
        *("map-sound", "20 → 200 m", "10.00 → 100.00", "30.00 → 210.00", "120 → 300"),
        *("7.0", "2.5", "20 → 3"),
    ]
    assert result.returncode == 1
    assert result.stderr.endswith("map-broken was not timed. Install the extra.\n")
    assert "Choose from: map-broken, map-sound, other" in call("bench", "mop").stderr


@pytest.mark.parametrize("name", features.FEATURES)
def test_every_command_line_parses(name, tmp_path, monkeypatch):
    def parse(folder, words):
        app.parse_args(list(map(str, words)), exit_on_error=False)
        (folder / "played").mkdir(exist_ok=True)
        (folder / "played" / "lines.txt").write_text("a line\n")

    monkeypatch.setattr(features, "run", parse)
    feature = features.FEATURES[name]
    parse(tmp_path, feature.prepare(tmp_path, feature.size))


def test_the_recordings_are_of_one_drive(tmp_path):
    warehouse.write_laser_log(tmp_path / "laser.log", 60)
    warehouse.write_panoramas(tmp_path / "images", 60)
    scans, frames = (list(read_recording(tmp_path / name)) for name in ("laser.log", "images"))
    assert all(len(each.scan) > 100 for each in scans)
    assert all(each.image.std() > 10 for each in frames)
    for recording in scans, frames:
        assert len(recording) == 60
        assert recording[-1].odometry.point == pytest.approx((8, 6), abs=1.5)

import itertools
import math
import os
import re
import signal
import sys
from contextlib import nullcontext
from pathlib import Path

import cv2
import numpy as np
import pytest

from lingodroids.mapping.storage import load_map
from lingodroids.tools import cli
from lingodroids.tools.simulate import command as sim_command

FILES = {"trajectory.tum", "revisits.csv", "map.png", "map.npz"}
LASER_FILES = FILES | {"map.yaml", "map.pgm"}
FRAMES = 40
STAMPS = [f"{976052890.244111 + frame - 1.5 * (frame == 7):.6f}" for frame in range(FRAMES)]
ANGLES = [math.tau * frame / 30 for frame in range(FRAMES)]
CIRCLE = [(math.sin(angle), -math.cos(angle), angle) for angle in ANGLES]


def scan_line(stamp, pose):
    """From inside a room that spans x from -2 to 4 and y from -3 to 2."""
    x, y, heading = pose
    beams = heading + np.radians(np.arange(-90, 91)) + 1e-9
    cos, sin = np.cos(beams), np.sin(beams)
    ranges = np.minimum((np.where(cos > 0, 4, -2) - x) / cos, (np.where(sin > 0, 2, -3) - y) / sin)
    numbers = " ".join(f"{number:.3f}" for number in (*ranges, *pose, *pose))
    return f"FLASER 181 {numbers} {stamp} host 0\n"


LINES = list(map(scan_line, STAMPS, CIRCLE, strict=True))


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """The command, in a folder that holds drive.log, and in this process, which starts sooner."""
    monkeypatch.chdir(tmp_path)
    Path("drive.log").write_text("".join(LINES))

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["lingodroids", "map", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            cli.main()
        return end.value.code, *capfd.readouterr()

    return command


def names(folder):
    return {path.name for path in Path(folder).iterdir()}


def stamps(folder):
    return [line.split()[0] for line in Path(folder, "trajectory.tum").read_text().splitlines()]


def test_a_laser_log_leaves_every_file_in_a_dated_folder(command):
    problem, out, err = command("drive.log")
    [folder] = Path("runs").iterdir()
    assert not problem
    assert names(folder) == LASER_FILES
    assert stamps(folder) == STAMPS
    header, *rows = (folder / "revisits.csv").read_text().splitlines()
    assert header == "frame,earlier_frame"
    assert f"Frames: {FRAMES}." in out
    assert f"Revisits: {len(rows)}." in out
    assert "laser" in err
    assert "100% read" in err
    assert cv2.imread(folder / "map.png").std() > 10
    floor_m2 = (cv2.imread(folder / "map.pgm", 0) == 254).sum() * 0.05**2
    assert floor_m2 == pytest.approx(30, rel=0.1)


def test_it_carries_on_in_a_saved_map(command):
    command("drive.log", "--out", "first")
    Path("more.log").write_text("".join(LINES[10:]))
    assert not command("more.log", "--from", "first/map.npz", "--out", "second")[0]
    assert stamps("second") == STAMPS[10:]
    ends = [np.loadtxt(f"{folder}/trajectory.tum")[-1, 1:3] for folder in ("first", "second")]
    assert math.dist(*ends) < 0.1


def test_a_field_runs_settings_give_their_mapping(command):
    robots = "robots = { a.address = 'one:1', b.address = 'two:1' }"
    Path("a.toml").write_text(f"host = 'host:1'\n{robots}\nrobot.mapping.key_frame_m = 0.3")
    assert not command("drive.log", "--settings", "a.toml", "--out", "m")[0]
    assert load_map(Path("m/map.npz")).settings.key_frame_m == 0.3


def test_images_alone_use_visual_odometry_and_the_chosen_settings(command, shared):
    Path("images").mkdir()
    for number, image in enumerate(
        np.load(shared / "mapping/corridor_loop/corridor.npz")["images"][:6]
    ):
        cv2.imwrite(f"images/{number}.jpg", image)
    Path("a.toml").write_text("[robot.mapping]\nfield_of_view_deg = 50\nmirrored = true\n")
    problem, _, err = command("images", "--settings", "a.toml", "--field-of-view", 70, "--out", "m")
    assert not problem
    assert "visual odometry" in err
    assert (names("m"), len(stamps("m"))) == (FILES, 6)
    settings = load_map(Path("m/map.npz")).settings
    assert (settings.field_of_view_deg, settings.mirrored) == (70, True)


def test_recording_leaves_a_run_unchanged_and_gives_the_robots_own_map(command, monkeypatch):
    def briefly():
        ticks = itertools.count()
        return nullcontext(lambda _: next(ticks) < 200)

    monkeypatch.setattr(sim_command, "watching", briefly)
    for name in ("plain", "recorded"):
        with pytest.raises(SystemExit, match="Stopped early"):
            sim_command.sim(record=name == "recorded", out=Path(name))
    for file in ("truth/alpha.tum", "beta/trajectory.tum", "host/log.mcap"):
        assert Path("plain", file).read_bytes() == Path("recorded", file).read_bytes()
    assert "--record" in command("plain/alpha")[0]
    assert not command("recorded/alpha", "--settings", "recorded/settings.toml", "--out", "m")[0]
    assert names("m") == LASER_FILES
    onboard, offline = (load_map(Path(at, "map.npz")).map.poses for at in ("recorded/alpha", "m"))
    assert len(onboard) > 3
    assert offline == pytest.approx(onboard, abs=0.05)


@pytest.mark.parametrize("whole", [1, 20])
def test_a_cut_log_keeps_what_was_mapped(command, whole):
    Path("drive.log").write_text("".join(LINES[: whole + 1])[:-300])
    problem, _, _ = command("drive.log", "--out", "cut")
    assert f"drive.log, line {whole + 1}: it is cut short" in problem
    assert (names("cut"), stamps("cut")) == (LASER_FILES, STAMPS[:whole])


def test_blank_frames_are_mapped_only_if_something_follows(command):
    misses = f"FLASER 180 {'81.83 ' * 180} 0 -1 0 0 -1 0 {STAMPS[0]} host 0\n"
    Path("drive.log").write_text(misses * 2)
    Path("dark").mkdir()
    cv2.imwrite("dark/1.png", np.zeros((48, 64), np.uint8))
    assert all("only blank" in command(name)[0] for name in ("drive.log", "dark"))
    assert names(".") == {"drive.log", "dark"}
    Path("drive.log").write_text(misses + "".join(LINES[1:]))
    assert not command("drive.log", "--out", "m")[0]
    assert stamps("m") == STAMPS


def test_odometry_that_never_moves_is_pointed_out(command):
    Path("drive.log").write_text(LINES[0] * 3)
    assert "add --no-odometry" in command("drive.log")[2]
    assert "laser odometry" in command("drive.log", "--no-odometry")[2]


def test_ctrl_c_keeps_what_was_mapped(launch, tmp_path):
    os.mkfifo(tmp_path / "live.log")  # so that the input cannot end before the signal
    with launch("map", "live.log", "--out", "m", cwd=tmp_path) as process:
        with (tmp_path / "live.log").open("w", buffering=1) as log:
            log.write(LINES[0])
            next(line for line in process.stderr if "Writing to" in line)
            process.send_signal(signal.SIGINT)
            log.write(LINES[1])
        assert "Stopped early" in process.stderr.read()
    assert process.returncode == 1
    assert (names(tmp_path / "m"), stamps(tmp_path / "m")) == (LASER_FILES, STAMPS[:1])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.log"], "gone.log"),
        (["typo.toml", "--out", "new"], "nothing to map"),
        (["drive.log", "--out", "."], "not empty"),
        (["drive.log", "--settings", "typo.toml"], "`mirrored`"),
        (["drive.log", "--settings", "blind.toml"], "nothing to map"),
        (["drive.log", "--field-of-view", "400"], "field_of_view"),
        (["drive.log", "--from", "typo.toml"], "typo.toml"),
        (["drive.log", "--from", "map.npz", "--mirrored"], "its own settings"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(command, arguments, cause):
    Path("typo.toml").write_text("mirored = true\n")
    Path("blind.toml").write_text("scan_matching = false\n")
    problem, out, _ = command(*arguments)
    assert cause in problem
    assert (out, names(".")) == ("", {"drive.log", "typo.toml", "blind.toml"})


def test_the_manuals_example_runs(command, capfd):
    page = (Path(__file__).parents[2] / "docs" / "recordings.md").read_text()
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})
    assert capfd.readouterr().out.startswith(f"{FRAMES} poses")
    assert len(load_map(Path("map.npz")).map.live) > 1

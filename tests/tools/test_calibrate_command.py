import shutil
import socket
import subprocess
import tomllib

import pytest


def free_ports():
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as two:
        one.bind(("127.0.0.1", 0))
        two.bind(("127.0.0.1", 0))
        return one.getsockname()[1], two.getsockname()[1]


def test_two_robots_calibrate_their_audio_and_then_their_hearing(
    sound_server, run, launch, tmp_path
):
    """One sink serves both, so each hears the other as it hears itself: as if at `spacing_m`."""
    first, second = tmp_path / "first.toml", tmp_path / "second.toml"
    first.write_text("[hearing]\nrange_m = 0.15\n")
    result = run("calibrate", "audio", "--speaker", "robot", "--file", first)
    assert result.returncode == 0, result.stderr
    audio = tomllib.loads(first.read_text())["audio"]
    assert (audio["speaker"], audio["volume"]) == ("robot", pytest.approx(0.7 / 0.9, abs=0.05))

    shutil.copy(first, second)
    mine, theirs = free_ports()
    options = ["--port", mine, "--partner-port", theirs, "--beeps", 3, "--file", first]
    with launch("calibrate", "hearing", "127.0.0.1", *options) as leader:
        _, command = leader.stderr.readline().split("run: lingodroids")
        with launch(*command.split(), "--file", second) as follower:
            _, prompts = leader.communicate("\n" * 3)
            _, messages = follower.communicate()
    assert (leader.returncode, follower.returncode) == (0, 0), prompts + messages
    assert all(f"robots {metres} m apart" in prompts for metres in (0.1, 0.15, 0.2))
    for file in (first, second):
        hearing = tomllib.loads(file.read_text())["hearing"]
        assert hearing["range_offset_m"] == pytest.approx(0.05, abs=0.02)
        assert hearing["level_offset_db"] == pytest.approx(3.5, abs=1)
        assert hearing["loudness_db"] == pytest.approx(-6.1, abs=1)


def test_a_muted_speaker_is_explained_and_nothing_is_saved(sound_server, run, tmp_path):
    subprocess.run(["pactl", "set-sink-mute", "air", "1"], check=True)
    result = run("calibrate", "audio", cwd=tmp_path)
    assert result.returncode == 1 and "unmute" in result.stderr.splitlines()[-1]
    assert len(result.stderr.splitlines()) == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments, cure",
    [(["hearing", "127.0.0.1"], "calibrate audio"), (["audio", "--rate", "44100"], "48000")],
)
def test_a_mistake_gets_one_line(run, tmp_path, arguments, cure):
    result = run("calibrate", *arguments, cwd=tmp_path)
    [message] = result.stderr.splitlines()
    assert result.returncode == 1 and cure in message

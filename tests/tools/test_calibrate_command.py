import socket
import subprocess

import pytest

from lingodroids.errors import UserError
from lingodroids.tools.calibrate import sound
from lingodroids.tools.calibrate.storage import load_calibration, save_calibration
from lingodroids.tools.site import read_site, write_key


@pytest.fixture
def site(tmp_path):
    """Two robots on this machine, with a range that suits one sink that they share."""
    lines = ["host = '127.0.0.1:1'", "recipe = 'paper'", "robot.hearing.range_m = 0.15"]
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as two:
        for name, free in (("alpha", one), ("beta", two)):
            free.bind(("127.0.0.1", 0))
            lines.append(f"robots.{name}.address = '127.0.0.1:{free.getsockname()[1]}'")
    (tmp_path / "site.toml").write_text("\n".join(lines))
    write_key(tmp_path)
    return read_site(tmp_path)


def test_two_robots_calibrate_their_audio_and_then_their_hearing(sound_server, run, launch, site):
    """Each hears the other just as it hears itself, as if they stood `spacing_m` apart."""
    result = run("calibrate", "audio", "alpha", "--speaker", "robot", cwd=site.folder)
    assert result.returncode == 0, result.stderr
    audio = load_calibration(site, "alpha").audio
    assert (audio.speaker, audio.volume) == ("robot", pytest.approx(0.7 / 0.9, abs=0.05))

    slow = {"audio": {"volume": audio.volume}, "hearing": {"max_latency_s": 0.16}}
    save_calibration(site, "beta", slow)
    with (
        launch("calibrate", "hearing", "alpha", "--beeps", 3, cwd=site.folder) as leader,
        launch("calibrate", "hearing", "beta", "--site", site.folder) as follower,
    ):
        _, prompts = leader.communicate("\n" * 3)
        _, messages = follower.communicate()
    assert (leader.returncode, follower.returncode) == (0, 0), prompts + messages
    assert all(f"robots {metres} m apart" in prompts for metres in (0.1, 0.15, 0.2))
    alpha, beta = (load_calibration(site, name).hearing for name in ("alpha", "beta"))
    assert alpha.max_latency_s == beta.max_latency_s >= 0.16
    for hearing in (alpha, beta):
        assert hearing.range_offset_m == pytest.approx(0.05, abs=0.02)
        assert hearing.level_offset_db == pytest.approx(3.5, abs=1)
        assert hearing.loudness_db == pytest.approx(-6.1 - 10, abs=1)  # at ten times the distance


def test_a_muted_speaker_is_explained_and_nothing_is_saved(sound_server, run, site):
    subprocess.run(["pactl", "set-sink-mute", "air", "1"], check=True)
    result = run("calibrate", "audio", "alpha", cwd=site.folder)
    assert result.returncode == 1 and "unmute" in result.stderr.splitlines()[-1]
    assert not site.calibration_file("alpha").exists()


def test_measurements_add_up_and_leave_the_sites_settings_in_force(site):
    save_calibration(site, "alpha", {"audio": {"volume": 0.5}, "hearing": {"loudness_db": -9.0}})
    save_calibration(site, "alpha", {"hearing": {"range_offset_m": 0.1}})
    alpha = load_calibration(site, "alpha")
    hearing = alpha.hearing
    assert (alpha.audio.volume, hearing.loudness_db, hearing.range_offset_m) == (0.5, -9, 0.1)
    assert (hearing.range_m, hearing.decide_by) == (0.15, "loudness")


@pytest.mark.parametrize(
    "arguments, cure",
    [("hearing alpha", "calibrate audio alpha"), ("audio beta --rate 44100", "48000")],
)
def test_a_mistake_gets_one_line(call, site, arguments, cure):
    result = call("calibrate", *arguments.split(), cwd=site.folder)
    [message] = result.stderr.splitlines()
    assert result.returncode == 1 and cure in message


def test_hearing_needs_the_volume_and_not_just_any_measurement(site):
    save_calibration(site, "alpha", {"wheels": {"scale": 1.01}})
    with pytest.raises(UserError, match="calibrate audio alpha"):
        sound.hearing("alpha", site=site.folder)


@pytest.mark.parametrize("partner", [None, "gamma", "nobody"])
def test_among_three_robots_hearing_needs_a_partner(site, partner):
    with (site.folder / "site.toml").open("a") as file:
        file.write("\nrobots.gamma.address = '127.0.0.1:2'")
    with pytest.raises(UserError, match="--partner, and one of: alpha, beta"):
        sound.hearing("gamma", partner=partner, site=site.folder)
    assert sound._pair(read_site(site.folder), "gamma", "beta") == ["beta", "gamma"]

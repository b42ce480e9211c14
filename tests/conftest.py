import importlib.util
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings

from lingodroids.tools.jax_setup import prepare_jax

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
prepare_jax()  # so that the workers, and the commands that they start, share what they compile

COSTLY_FIXTURES = {"quick", "battered", "lab", "browser", "pilot", "reader"}
SLOWEST_FIRST = "test_sim_command.py", "tests/sim/", "tests/tools/", ""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker makes each costly fixture, and short tests come last, to keep all workers busy."""
    items.sort(key=lambda item: [part in item.nodeid for part in SLOWEST_FIRST].index(True))
    items.sort(key=lambda item: "sound_server" in item.fixturenames)  # live sound needs idle cores
    for item in items:
        for fixture in COSTLY_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(fixture))


@pytest.fixture(scope="session")
def require():
    """Skip a test that lacks its data or program, except in CI, which must have them all."""

    def require(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is absent")

    return require


@pytest.fixture(scope="session")
def shared(require):
    """The folder of outside evidence that lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    require(folder.is_dir(), "../shared")
    return folder


class SoundServer:
    """A private PulseAudio server whose speaker is a null sink, wired to its microphone."""

    def __init__(self, folder):
        self._socket = folder / "socket"
        self._process = None
        devices = "pcm.!default { type pulse }\npcm.robot { type pulse }\n"
        (folder / "alsa.conf").write_text(devices)
        self.environment = {
            "PULSE_SERVER": f"unix:{self._socket}",
            "PULSE_RUNTIME_PATH": str(folder),
            "PULSE_STATE_PATH": str(folder),
            "PULSE_COOKIE": str(folder / "cookie"),
            "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
            "JACK_NO_START_SERVER": "1",
        }

    def start(self):
        modules = [
            "module-null-sink sink_name=air rate=48000 channels=1 format=float32le norewinds=1",
            f"module-native-protocol-unix socket={self._socket} auth-anonymous=1",
        ]
        options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        command = ["pulseaudio", *options, *(f"--load={module}" for module in modules)]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        while not self._socket.exists():
            assert self._process.poll() is None
            time.sleep(0.02)

    def stop(self):
        self._process.kill()
        self._process.wait()
        self._socket.unlink(missing_ok=True)


@pytest.fixture
def sound_server(require, monkeypatch):
    require(importlib.util.find_spec("pyaudio"), "PyAudio")
    require(shutil.which("pulseaudio"), "PulseAudio")
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are too long for a socket's path
        server = SoundServer(Path(folder))
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        server.start()
        yield server
        server.stop()


@pytest.fixture(scope="session")
def film():
    """Write a video of one grey picture, with a camera's noise."""

    def film(path, picture=None, noise=2, frames=60):
        rng = np.random.default_rng(0)
        picture = rng.uniform(50, 200, (48, 64)) if picture is None else picture
        writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 30, picture.shape[::-1], 0)
        for _ in range(frames):
            writer.write((picture + rng.normal(0, noise, picture.shape)).clip(0, 255).astype("u1"))
        writer.release()
        return str(path)

    return film


@pytest.fixture(scope="session")
def reader():
    """The shipped OneCommon reader. Its users share a worker, which compiles it once."""
    from lingodroids.dialogue.onecommon.reader import Reader

    return Reader.shipped()

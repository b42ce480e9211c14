"""One robot's life, in order. Its releases come from a copy of this clone, which the tests edit.

The libraries are the real ones. To save minutes, the copy warms one small kernel. With any seed
but 1 it also runs a small `robot` command, which can fail or be busy to order.
"""

import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import lingodroids

WARM_UP = """
import pathlib, time
from lingodroids.onboard.lms200_codec import _crc

_crc(b"")
while pathlib.Path.home().joinpath("hold").exists():
    pathlib.Path.home().joinpath("held").touch()
    time.sleep(0.05)
"""
ROBOT = """
import pathlib, signal, socket, sys, tomllib

if sys.argv[1:2] == ["robot"] and (site := tomllib.load(open("site.toml", "rb")))["seed"] != 1:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    if site["seed"] == 13:
        sys.exit("An unlucky seed")
    log = site["seed"] == 4 and open("runs/log.mcap", "w")
    machine, port = site["robots"][sys.argv[2]]["address"].split(":")
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        link.bind((machine, int(port)))
        print("seed", site["seed"], flush=True)
        signal.sigwait([signal.SIGTERM])
    pathlib.Path("saved").write_text(f"seed {site['seed']}")
    sys.exit()
"""


class Lab:
    def __init__(self, folder, computer, peers):
        self.peers = [
            f"localhost:{peer.getsockname()[1]}" for peer in peers
        ]  # alpha has the number
        self.computer, self.site, self.clone = computer, folder / "site", folder / "clone"
        package = Path(lingodroids.__file__).parent
        self.package = self.clone / "lingodroids"
        shutil.copytree(package, self.package, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(package.with_name("pyproject.toml"), self.clone)
        self.edit("tools/deploy/warm_up.py", lambda _: WARM_UP)
        self.edit("__init__.py", lambda text: text + ROBOT)
        self.edit(
            "tools/deploy/service.py",
            lambda text: text.replace("STEADY_S = 3", "STEADY_S = 0.3"),
        )
        self.launch("init", self.site).communicate()
        self.set_seed(1)

    def edit(self, name, change):
        (self.package / name).write_text(change((self.package / name).read_text()))

    def set_seed(self, seed):
        (self.site / "site.toml").write_text(
            f'seed = {seed}\nhost = "{self.peers[0]}"\nrobots.beta.address = "{self.peers[1]}"\n'
            f'robots.alpha.address = "127.0.0.1:{self.computer.udp_port}"\n'
        )

    def launch(self, *words):
        command = [Path(sys.executable).with_name("lingodroids"), *words]
        environment = os.environ | {"PYTHONPATH": str(self.clone), "PYTHONDONTWRITEBYTECODE": ""}
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=environment, stdout=pipe, stderr=pipe, text=True)

    def begin(self, *words, options=None):
        target, options = self.computer.target, options or self.computer.options
        return self.launch("deploy", target, "--site", self.site, "--ssh", options, *words)

    def deploy(self, *words, fails=False, options=None):
        process = self.begin(*words, options=options)
        said = "".join(process.communicate(timeout=600))
        assert bool(process.returncode) == fails and "Traceback" not in said, said
        assert (self.site / "site.key").read_text().strip() not in said
        return said

    def service(self):
        """The release's number, the process, and what it has said."""
        home, release = self.computer.home, (self.computer.root / "current").resolve()
        assert not (home / "ended").exists()
        number = int(release.name.partition("-")[0])
        return number, (home / "pid").read_text(), (home / "journal").read_text().strip()

    def wait_for_the_installer(self):
        with (self.computer.root / "lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)


@pytest.fixture(scope="module")
def lab(computer, tmp_path_factory):
    with socket.socket(type=socket.SOCK_DGRAM) as host, socket.socket(type=host.type) as beta:
        host.bind(("127.0.0.1", 0))
        beta.bind(("127.0.0.1", 0))
        yield Lab(tmp_path_factory.mktemp("lab"), computer, (host, beta))


@pytest.fixture(scope="module")
def deployed(lab):
    assert "alpha is running release 1-" in lab.deploy()
    (lab.computer.root / "alpha.toml").write_text("# calibrated")
    (lab.computer.root / "runs/first/alpha").mkdir(parents=True)
    (lab.computer.root / "runs/first/alpha/map.npz").write_text("a map")
    return lab


def test_an_unfit_computer_is_told_every_fault_and_left_alone(lab, computer):
    before = sorted(computer.home.rglob("*"))
    computer.program("getconf", 'case $1 in LONG_BIT) echo 32;; *) echo "glibc 2.19";; esac')
    said = lab.deploy("--python", "/no such/python; touch ~/text", fails=True)
    (computer.bin / "getconf").unlink()
    assert all(words in said for words in ("32-bit", "glibc 2.19", "No Python"))
    assert sorted(computer.home.rglob("*")) == before


def test_a_deploy_leaves_a_service_a_command_warm_kernels_and_a_private_key(deployed, computer):
    assert "alpha is waiting for the host" in deployed.service()[2]
    assert (computer.home / "enabled").exists()
    assert computer.ssh("~/.local/bin/lingodroids --version").stdout.strip() == (
        lingodroids.__version__
    )
    assert list(computer.root.glob("programs/**/lms200_codec._crc*.nbc"))
    key = computer.root / "site.key"
    assert key.read_text() == (deployed.site / "site.key").read_text()
    assert key.stat().st_mode & 0o777 == 0o600


def test_systemd_accepts_the_unit(deployed, computer, require):
    require(shutil.which("systemd-analyze"), "systemd-analyze")
    unit = ".config/systemd/user/lingodroids.service"
    checked = computer.ssh(f"XDG_RUNTIME_DIR=~ systemd-analyze --user verify ~/{unit}")
    assert checked.returncode == 0 and "lingodroids" not in checked.stderr, checked.stderr


def test_new_settings_reuse_the_program_and_roll_back(deployed, computer):
    number, _, first_words = deployed.service()
    deployed.set_seed(2)
    said = deployed.deploy()
    assert "Fetching" not in said and "Compiling" not in said
    assert deployed.service()[::2] == (number + 1, "seed 2")

    deployed.deploy("--rollback")
    assert deployed.service()[::2] == (number, first_words)
    assert (computer.root / "saved").read_text() == "seed 2"  # it was stopped by SIGTERM
    assert "no earlier release" in deployed.deploy("--rollback", fails=True)
    assert (computer.root / "alpha.toml").read_text() == "# calibrated"
    assert (computer.root / "runs/first/alpha/map.npz").read_text() == "a map"


def test_a_release_that_does_not_start_is_rolled_back(deployed):
    before = deployed.service()
    deployed.set_seed(13)
    said = deployed.deploy(fails=True)
    assert "An unlucky seed" in said and "runs again" in said
    assert deployed.service()[::2] == before[::2]


def test_a_deploy_cut_off_in_transit_changes_nothing(deployed, computer):
    before = deployed.service()
    deployed.set_seed(3)
    computer.program(
        "weak-wireless",
        f"exec bash -c 'exec 3<>/dev/tcp/127.0.0.1/{computer.port}; "
        "cat <&3 & dd status=none bs=1 count=100000 >&3; kill $!'",
    )
    options = f"{computer.options} -o ProxyCommand={computer.bin / 'weak-wireless'}"
    said = deployed.deploy(fails=True, options=options)
    assert "Sending" in said and "The connection to" in said
    deployed.wait_for_the_installer()
    assert deployed.service() == before and not (computer.root / "incoming").exists()


def test_an_interrupted_deploy_changes_nothing_and_the_next_completes(deployed, computer):
    before = deployed.service()
    deployed.set_seed(4)
    deployed.edit("__init__.py", lambda text: text.replace(lingodroids.__version__, "99"))
    (computer.home / "hold").touch()
    process = deployed.begin()
    computer.wait_until((computer.home / "held").exists)
    assert "Another deploy" in deployed.deploy("--rollback", fails=True)
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in process.communicate()[1] and process.returncode
    deployed.wait_for_the_installer()
    assert deployed.service() == before

    (computer.home / "hold").unlink()
    said = deployed.deploy()
    assert "Compiling" in said and "Fetching" not in said
    assert deployed.service()[2] == "seed 4"
    assert computer.ssh("~/.local/bin/lingodroids --version").stdout == "99\n"


def test_a_robot_in_an_experiment_is_restarted_only_on_request(deployed, computer):
    before = deployed.service()
    assert before[2] == "seed 4"  # the one that keeps a log open
    deployed.set_seed(5)
    for words in ([], ["--rollback"]):
        assert "--interrupt" in deployed.deploy(*words, fails=True)
    assert deployed.service() == before
    deployed.deploy("--rollback", "--interrupt")
    assert deployed.service()[0] < before[0]
    assert len(list((computer.root / "programs").iterdir())) == 1  # the newer one is pruned

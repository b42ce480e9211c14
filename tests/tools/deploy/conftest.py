"""A robot's computer: a real sshd on loopback, with its own keys, home folder and systemctl."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/bin")


def free_port(kind):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Computer:
    def __init__(self, folder):
        self.folder, self.home, self.bin = folder, folder / "home", folder / "bin"
        self.root = self.home / "lingodroids-robot"
        self.port = free_port(socket.SOCK_STREAM)
        self.udp_port = free_port(socket.SOCK_DGRAM)
        self.target = f"{getpass.getuser()}@robot"
        self.options = f"-F {folder / 'ssh_config'} -o Compression=no"
        self.home.mkdir()
        self.bin.mkdir()
        stand_in = Path(__file__).with_name("systemctl.py")
        self.program("systemctl", f'exec {sys.executable} -IS {stand_in} "$@"')
        self.program("loginctl", "echo Linger=yes")
        self.program("journalctl", "cat ~/journal")
        self.program("getent", "true")  # no devices, so no groups to be in
        self.program("python3", f'exec {sys.executable} "$@"')
        for key in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-qted25519", "-N", "", "-f", folder / key], check=True)
        (folder / "known_hosts").write_text(f"robot {(folder / 'host_key.pub').read_text()}")
        (folder / "ssh_config").write_text(
            f"HostName 127.0.0.1\nPort {self.port}\nHostKeyAlias robot\nBatchMode yes\n"
            f"IdentityFile {folder}/user_key\nIdentitiesOnly yes\n"
            f"UserKnownHostsFile {folder}/known_hosts\nUpdateHostKeys no\n"
        )
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host_key\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user_key.pub\nAuthenticationMethods publickey\n"
            f"StrictModes no\nPermitUserRC no\n"
            f"SetEnv HOME={self.home} PATH={self.bin}:/usr/bin:/bin OMP_NUM_THREADS=1\n"
        )

    def program(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def ssh(self, command):
        words = ["ssh", *self.options.split(), self.target, command]
        return subprocess.run(words, capture_output=True, text=True, timeout=120)

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture(scope="module")
def computer(require, tmp_path_factory):
    require(SSHD and (os.geteuid() or Path("/run/sshd").is_dir()), "sshd, or its /run/sshd,")
    require(find_spec("pyaudio"), "PyAudio")
    computer = Computer(tmp_path_factory.mktemp("robot"))
    log = computer.folder / "sshd.log"
    with subprocess.Popen([SSHD, "-D", "-E", log, "-f", computer.folder / "sshd_config"]) as sshd:
        try:
            computer.wait_until(lambda: log.exists() and "listening" in log.read_text())
            yield computer
        finally:
            computer.ssh("systemctl --user stop lingodroids.service")
            sshd.terminate()

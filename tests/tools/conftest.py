import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def launch():
    """Start the installed command, as a user would."""

    def launch(*arguments, cwd=None):
        command = [Path(sys.executable).with_name("lingodroids"), *map(str, arguments)]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, cwd=cwd, stdin=pipe, stdout=pipe, stderr=pipe, text=True)

    return launch


@pytest.fixture(scope="session")
def run(launch):
    def run(*arguments, cwd=None):
        with launch(*arguments, cwd=cwd) as process:
            out, err = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    return run

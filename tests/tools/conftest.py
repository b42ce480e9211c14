import shutil
import subprocess
import sys
from contextlib import ExitStack, chdir
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from lingodroids.tools import cli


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


@pytest.fixture
def call(monkeypatch, capfd):
    """As `run`, but in this process, which spares the command its start-up."""

    def call(*arguments, cwd="."):
        monkeypatch.setattr(sys, "argv", ["lingodroids", *map(str, arguments)])
        with chdir(cwd), pytest.raises(SystemExit) as end:
            cli.main()
        (out, err), status = capfd.readouterr(), end.value.code
        if isinstance(status, str):
            err, status = f"{err}{status}\n", 1
        return subprocess.CompletedProcess(sys.argv, status or 0, out, err)

    return call


@pytest.fixture(scope="module")
def browser(require):
    require(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Open a link. Afterwards, no script may have failed, and no request have gone elsewhere."""
    faults = []

    def visit(link, **options):
        page = pages.enter_context(browser.new_page(reduced_motion="reduce", **options))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("request", lambda it: it.url.startswith((link, "data:")) or faults.append(it))
        page.goto(link)
        return page

    with ExitStack() as pages:
        yield visit
    assert not faults

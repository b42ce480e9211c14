"""The host's half of `lingodroids deploy`."""

import inspect
import json
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Annotated

from cyclopts import Parameter

from lingodroids.errors import UserError
from lingodroids.link.address import split_address
from lingodroids.tools.deploy import installer, layout, libraries, service
from lingodroids.tools.deploy.computer import Computer, survey
from lingodroids.tools.deploy.parcel import pack
from lingodroids.tools.deploy.ssh import Ssh
from lingodroids.tools.site import HERE, Site, read_site

# It reads its line unbuffered, to leave the rest of the stream to the installer.
BOOTSTRAP = (
    "import json, sys, types; "
    "[exec(source, vars(sys.modules.setdefault(name, types.ModuleType(name)))) "
    "for name, source in json.loads(sys.stdin.buffer.raw.readline())]"
)
INSTALLER = {layout.__name__: layout, service.__name__: service, "__main__": installer}


def deploy(
    target: str,
    /,
    *,
    site: Path = HERE,
    robot: str | None = None,
    rollback: bool = False,
    interrupt: bool = False,
    python: str | None = None,
    ssh: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
) -> None:
    """Install this lingodroids and the site on a robot's computer, and start it as a service.

    Parameters
    ----------
    target
        The robot's computer, as ssh knows it, such as user@robot.
    site
        The site's folder.
    robot
        Which of the site's robots it is. The default is the one with this computer's address.
    rollback
        Return to the release before the current one, with that release's site file and key.
    interrupt
        Restart the robot even if it is in an experiment.
    python
        The path of a Python on the robot. The default is the last deploy's, or python3.
    ssh
        Options for ssh, such as "-p 2222 -i lab_key".
    """
    connection = Ssh.of(target, ssh)
    flags = ["interrupt"] if interrupt else []
    try:
        if rollback:
            _roll_back(connection, python or "", flags)
        else:
            _deploy(connection, python or "", flags, read_site(site), robot)
    except KeyboardInterrupt:
        raise UserError(
            "Interrupted. The robot keeps its release, or completes a switch that it had begun."
        ) from None


def _deploy(ssh: Ssh, python: str, flags: list[str], site: Site, name: str | None) -> None:
    site.key()
    if name:
        site.robot(name)
    computer = survey(ssh, python)
    if faults := list(computer.faults()):
        raise UserError("\n- ".join([f"{ssh.target} is not fit to run a robot:", *faults]))
    parcel = pack(site, name or _recognise(site, ssh.target, computer), computer)
    with tempfile.TemporaryDirectory() as scratch:
        folder = None
        if parcel.manifest.libraries not in computer.libraries.split():
            _say(f"Fetching libraries for Python {computer.python_version} on {computer.machine}")
            folder = libraries.fetch(computer, Path(scratch))
        _say(f"Sending {parcel.manifest.robot}'s release to {ssh.target}")
        _run_installer(ssh, computer, flags, lambda stream: parcel.write(stream, folder))


def _roll_back(ssh: Ssh, python: str, flags: list[str]) -> None:
    computer = survey(ssh, python)
    if not computer.libraries:
        raise UserError(f"Nothing is deployed on {ssh.target}. Leave out --rollback.")
    if not computer.python:
        raise UserError(f"No Python was found on {ssh.target}. Give its path there with --python.")
    _run_installer(ssh, computer, [*flags, "rollback"], lambda _: None)


def _recognise(site: Site, target: str, computer: Computer) -> str:
    known = {target.rpartition("@")[2], *computer.addresses.split()}
    robots = site.settings.robots
    names = [name for name, robot in robots.items() if split_address(robot.address)[0] in known]
    if len(names) != 1:
        raise UserError(
            f"The site's addresses do not say which robot {target} is. "
            f"Correct them, or give --robot and one of: {', '.join(robots)}."
        )
    return names[0]


def _run_installer(
    ssh: Ssh, computer: Computer, flags: list[str], send: Callable[[IO[bytes]], None]
) -> None:
    source = json.dumps([(name, inspect.getsource(each)) for name, each in INSTALLER.items()])
    with ssh.running(computer.python, "-I", "-c", BOOTSTRAP, *flags) as process:
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):  # the installer or ssh has said why
            process.stdin.write(f"{source}\n".encode())
            send(process.stdin)
            process.stdin.flush()
        printed = process.stdout.read()  # with stdin still open: its end calls the deploy off
        process.wait()
    if process.returncode:
        sys.exit(process.returncode)
    print(printed.decode(errors="replace").splitlines()[-1])


def _say(text: str) -> None:
    print(text, file=sys.stderr)

"""`lingodroids collect`."""

import re
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lingodroids import disk
from lingodroids.errors import UserError
from lingodroids.host.run_folder import RUNS, beginning
from lingodroids.runlog import LOG, end_time
from lingodroids.tools.deploy.layout import ROOT
from lingodroids.tools.deploy.ssh import Ssh
from lingodroids.tools.site import read_field_settings

FILE = re.compile(r"\./([a-z][\w-]*)/((?:maps/)?\w[\w-]*\.(?:mcap|npz|json|tum))")
PACK = 'test -d "$HOME/$1" && exec tar -cf - -C "$HOME/$1" .'


def collect(
    run: Path,
    /,
    *targets: str,
    ssh: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
) -> None:
    """Copy the robots' logs, maps and words into a field run's folder. The robots keep theirs.

    Parameters
    ----------
    run
        The folder that `lingodroids host` wrote.
    targets
        Each robot's computer, as ssh knows it, such as user@robot.
    ssh
        Options for ssh, such as "-p 2222 -i lab_key".
    """
    robots = list(read_field_settings(run).robots)
    if not targets:
        raise UserError("Name each robot's computer after the run, such as lab@192.168.1.11.")
    for target in targets:
        with tempfile.TemporaryDirectory(dir=run, prefix=".collecting-") as arriving:
            _fetch(Ssh.of(target, ssh), beginning(run).run, robots, Path(arriving))
            for log in sorted(Path(arriving).glob(f"*/{LOG}")):
                _move_in(log.parent, run / log.parent.name)
                print(run / log.parent.name)
    if missing := [robot for robot in robots if not (run / robot / LOG).exists()]:
        print(f"Still to collect: {', '.join(missing)}.", file=sys.stderr)


def _fetch(ssh: Ssh, run: str, robots: list[str], folder: Path) -> None:
    source = f"{ROOT}/{RUNS}/{run}"
    with ssh.running("sh", "-c", PACK, "sh", source) as process:
        try:
            with tarfile.open(fileobj=process.stdout, mode="r|") as archive:
                for member in archive:
                    named = member.isfile() and FILE.fullmatch(member.name)
                    if named and named[1] in robots and (data := archive.extractfile(member)):
                        disk.make_folder((path := folder / named[1] / named[2]).parent)
                        with disk.replacing(path) as file:
                            shutil.copyfileobj(data, file)
        except tarfile.ReadError:
            pass  # the exit status says why
        process.communicate()
    if process.returncode or not any(folder.glob(f"*/{LOG}")):
        raise UserError(
            f"Could not copy ~/{source} from {ssh.target}. "
            "Check that it is a robot of this run, and that the run has ended."
        )


def _move_in(arrived: Path, folder: Path) -> None:
    """A log only grows, so a copy from before a resume holds nothing that this one lacks."""
    if (folder / LOG).exists() and end_time(folder / LOG) > end_time(arrived / LOG):
        raise UserError(f"{folder} already holds a longer log. Move it away, to take this one.")
    for path in sorted(arrived.rglob("*.*")):
        disk.make_folder((kept := folder / path.relative_to(arrived)).parent)
        path.replace(kept)

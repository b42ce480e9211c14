"""`lingodroids host`, and the operator's terminal."""

import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lingodroids.host.agenda import Stage
from lingodroids.host.console.board import Board
from lingodroids.host.core import VOCABULARY, Host
from lingodroids.host.field import HostShell
from lingodroids.host.ground import Ground
from lingodroids.host.run_folder import JOURNAL, RunFolder, beginning, create_run_folder
from lingodroids.host.summary import summarise
from lingodroids.link.udp import UdpLink
from lingodroids.messages import HOST
from lingodroids.notices import Notices
from lingodroids.runlog import end_time
from lingodroids.tools.narration import show_summary, watching
from lingodroids.tools.operating import DEFAULTS, ConsoleOptions, in_real_time, serving
from lingodroids.tools.site import HERE, Site, read_site
from lingodroids.tools.starting import check_start, resuming, starting

DOORS = "Open the doors, and then type doors."


def host(
    *,
    site: Path = HERE,
    out: Path | None = None,
    resume: Path | None = None,
    earlier: Annotated[Path | None, Parameter(name="--from")] = None,
    stage: Stage | None = None,
    options: ConsoleOptions = DEFAULTS,
) -> None:
    """Direct the robots through the five stages, and write the run folder.

    Parameters
    ----------
    site
        The site's folder.
    out
        A new or empty folder. The default is a dated one under runs/.
    resume
        Carry on with a run that was stopped or killed, in its own folder.
    earlier
        Start a new run with this one's maps, words and results, as they were before --stage.
    stage
        The first stage that the new run plays.
    """
    check_start(resume, earlier, stage)
    place = read_site(site)
    outset = resuming(place, resume, out) if resume else starting(place, earlier, stage)
    settings = outset.settings
    with open_link(place) as link, serving("A field run", options) as console:
        folder = resume or outset.write(create_run_folder(out))
        print(f"Writing to {folder}", file=sys.stderr)
        with RunFolder(folder, sorted(settings.robots), settings.language) as files:
            began = beginning(folder)
            # The clock runs on while the host is down, as it does for a robot that is not.
            start_s = max(time.time() - began.unix_s, end_time(folder / JOURNAL))
            core = Host(settings.experiment, sorted(settings.robots), began.run, files.earlier)
            core.supervisor.origin = began.origin
            shell = HostShell(link, core.supervisor, core.step, files.commit, start_s)
            board = Board(console, sorted(settings.robots), settings.language)
            direct(core, shell, in_real_time(core, board, folder, options.paused))
    ground = Ground(files.results, settings.robot.hearing.range_m)
    summary = summarise(ground, shell.now, shell.now, truth=None)
    files.conclude(summary, settings.caption, backdrop=None)
    show_summary(summary, folder)


def open_link(site: Site) -> UdpLink:
    return UdpLink(HOST, site.settings.addresses, site.key(), VOCABULARY)


def direct(
    core: Host,
    shell: HostShell,
    operator: AbstractContextManager[None],
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Until the last order is done, or the operator ends it."""
    notices = Notices()
    with watching() as carry_on:
        try:
            with operator:
                while carry_on(core.director) and core.director.task:
                    shell.step()
                    meanwhile()
                    notices.show([DOORS] * core.needs_doors_opened)
        finally:
            shell.dismiss(meanwhile)

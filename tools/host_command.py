"""`lingodroids host`, and the operator's terminal."""

import secrets
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from lingodroids.core import Message
from lingodroids.host.console.board import Board
from lingodroids.host.core import VOCABULARY, Host
from lingodroids.host.field import HostShell
from lingodroids.host.ground import Ground
from lingodroids.host.run_folder import RunFolder, create_run_folder
from lingodroids.host.summary import summarise
from lingodroids.link.udp import UdpLink
from lingodroids.messages import HOST
from lingodroids.notices import Notices
from lingodroids.tools.operating import DEFAULTS, ConsoleOptions, in_real_time, serving
from lingodroids.tools.progress import show_summary, watching
from lingodroids.tools.site import HERE, Site, read_site

DOORS = "Open the doors, and then type doors."


def host(*, site: Path = HERE, out: Path | None = None, options: ConsoleOptions = DEFAULTS) -> None:
    """Direct the robots through the five stages, and write the run folder.

    Parameters
    ----------
    site
        The site's folder.
    out
        A new or empty folder. The default is a dated one under runs/.
    """
    place = read_site(site)
    settings = place.settings
    with open_link(place) as link, serving("A field run", options) as console:
        folder = create_run_folder(out)
        print(f"Writing to {folder}", file=sys.stderr)
        (folder / "settings.toml").write_bytes(msgspec.toml.encode(settings))
        with RunFolder(folder, sorted(settings.robots), settings.language) as files:
            core, shell = start(place, link, files.write)
            board = Board(console, sorted(settings.robots), settings.language)
            with in_real_time(core, board, folder, options.paused):
                direct(core, shell)
    ground = Ground(files.results, settings.robot.hearing.range_m)
    summary = summarise(ground, shell.now, shell.now, truth=None)
    files.conclude(summary, settings.caption, backdrop=None)
    show_summary(summary, folder)


def open_link(site: Site) -> UdpLink:
    return UdpLink(HOST, site.settings.addresses, site.key(), VOCABULARY)


def start(
    site: Site, link: UdpLink, store: Callable[[float, Sequence[Message]], None]
) -> tuple[Host, HostShell]:
    core = Host(site.settings.experiment, sorted(site.settings.robots), secrets.token_hex(8))
    return core, HostShell(link, core.supervisor, core.step, store)


def direct(core: Host, shell: HostShell, meanwhile: Callable[[], None] = lambda: None) -> None:
    """Until the last order is done, or the operator ends it."""
    notices = Notices()
    with watching() as carry_on:
        try:
            while carry_on(core.director) and core.director.task:
                shell.step()
                meanwhile()
                notices.show([DOORS] * core.needs_doors_opened)
        finally:
            shell.dismiss(meanwhile)

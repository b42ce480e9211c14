"""`lingodroids onecommon play`."""

import itertools
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal

from lingodroids.dialogue.onecommon.task import SHARED, Scenario, generate, read_scenarios
from lingodroids.errors import UserError
from lingodroids.host.console.server import Server, lan_addresses
from lingodroids.host.onecommon.sheet import PAGE, Wish
from lingodroids.host.onecommon.table import Table
from lingodroids.seeds import stream
from lingodroids.tools.onecommon.session import Trained, compose
from lingodroids.tools.operating import announce
from lingodroids.tools.progress import stop_request

PERIOD_S = 0.03


def play(
    scenarios: Path | None = None,
    /,
    *,
    shared: Literal[4, 5, 6] | None = None,
    seed: int | None = None,
    reader: Path | None = None,
    settings: Path | None = None,
    out: Path | None = None,
    lan: bool = False,
    port: int = 0,
) -> None:
    """Play the agent in a browser, until Ctrl-C.

    Parameters
    ----------
    scenarios
        A JSON file of scenarios, to play in order and then again. The default is to generate them.
    shared
        How many dots both players see in generated scenarios. The default is 4, 5 or 6 at random.
    seed
        The same seed gives the same scenarios. The default is a new one each time.
    reader
        A file from `onecommon train`. The default is the reader that is shipped.
    settings
        A TOML file, such as an earlier run's settings.toml. Other options override it.
    out
        A new or empty folder. The default is a dated one under runs/.
    lan
        Also serve the page to this computer's networks, and print a QR code for a phone.
    port
        The page's TCP port. The default is any free one.
    """
    if scenarios and shared:
        raise UserError("A file's scenarios have their own shared dots. Leave out --shared.")
    session = compose({"seed": secrets.randbelow(10**9)}, settings, seed, reader)
    supply = (
        itertools.cycle(read_scenarios(scenarios))
        if scenarios
        else _generated(session.seed, shared)
    )
    with (
        stop_request() as stop,
        Server(Wish, PAGE, port, lan_addresses() if lan else ()) as server,
    ):
        print("Loading the agent.", file=sys.stderr)
        cast, folder = Trained(session.reader)(), session.open_folder(out)
        epoch = time.time() - time.monotonic()

        def clock() -> float:
            """Dates for the transcripts, which do not jump when the computer's clock is set."""
            return epoch + time.monotonic()

        table = Table(server, supply, cast, session.rules, session.seed, folder, clock)
        announce("Play", server.links)
        print("Ctrl-C ends it. Every game is saved as it goes.", file=sys.stderr)
        with closing(table):
            while not stop.wait(PERIOD_S):
                table.attend()
    games = table.transcripts.values()
    print(f"Won {sum(game.won for game in games)} of {len(games)}.")


def _generated(seed: int, shared: int | None) -> Iterator[Scenario]:
    rng = stream(seed, "play")
    while True:
        yield generate(rng, shared or int(rng.choice(SHARED)))

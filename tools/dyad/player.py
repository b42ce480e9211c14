"""`lingodroids dyad play`: one partner or both, and where each of them runs."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from lingodroids import __version__, disk
from lingodroids.core import Message
from lingodroids.dialogue.dyad.cores import CaregiverCore, ChildCore, Partner
from lingodroids.dialogue.dyad.messages import CAREGIVER, CHILD, VOCABULARY, EpisodePlayed
from lingodroids.dialogue.dyad.storage import SHIPPED, Trained, load_pair
from lingodroids.errors import UserError
from lingodroids.host.dyad import journal, tell
from lingodroids.host.run_folder import create_run_folder
from lingodroids.host.talk import Room, Store, converse
from lingodroids.link.udp import UdpLink
from lingodroids.tools.companions import HasCompany, companions
from lingodroids.tools.operating import DEFAULTS, serving
from lingodroids.tools.progress import stop_request
from lingodroids.tools.site import read_key


class Session(NamedTuple):
    pair: Path | None
    episodes: int
    seed: int
    pause_s: float
    console: bool

    def load(self) -> Trained:
        return load_pair(self.pair or SHIPPED)

    def partner(self, name: str, trained: Trained) -> Partner:
        if name == CHILD:
            return ChildCore(trained, self.seed, self.episodes, self.pause_s)
        return CaregiverCore(trained, self.seed)


def play_in_process(session: Session, out: Path | None) -> None:
    trained = session.load()
    folder, names = _folder(session, trained, out), (CHILD, CAREGIVER)
    with ExitStack() as stack:
        stop = stack.enter_context(stop_request())
        stores = {
            name: stack.enter_context(_store(session, trained, folder, name)) for name in names
        }
        partners = [session.partner(name, trained) for name in names]
        room = Room(partners, VOCABULARY, stores)
        room.run(until=lambda: stop.is_set() or all(each.has_ended for each in partners))


def play_one(
    session: Session, name: str, addresses: Mapping[str, str], key: Path, out: Path | None
) -> None:
    if session.console and name != CHILD:
        raise UserError("Only the child knows its needs. Give --console on the child's machine.")
    trained = session.load()
    with UdpLink(name, addresses, read_key(key), VOCABULARY) as link:
        _take_part(session, trained, name, link, _folder(session, trained, out), lambda: True)


def play_both(session: Session, out: Path | None) -> None:
    """This process is the child."""
    trained = session.load()
    folder = _folder(session, trained, out)
    caregiver = {CAREGIVER: partial(_be_caregiver, session, folder)}
    with companions(CHILD, caregiver, VOCABULARY) as (link, has_company):
        _take_part(session, trained, CHILD, link, folder, has_company)


def _be_caregiver(session: Session, folder: Path, link: UdpLink, has_company: HasCompany) -> None:
    _take_part(session, session.load(), CAREGIVER, link, folder, has_company)


def _take_part(
    session: Session,
    trained: Trained,
    name: str,
    link: UdpLink,
    folder: Path,
    has_company: HasCompany,
) -> None:
    with stop_request() as stop, _store(session, trained, folder, name) as store:
        partner = session.partner(name, trained)
        converse(partner, link, store, lambda: has_company() and not stop.is_set())
        if partner.problem:
            raise UserError(partner.problem)


def _folder(session: Session, trained: Trained, out: Path | None) -> Path:
    folder = create_run_folder(out)
    print(f"Writing to {folder}", file=sys.stderr)
    settings = {
        "version": 1,
        "lingodroids_version": __version__,
        "seed": session.seed,
        "episodes": session.episodes,
        "pair": {"digest": trained.digest, "settings": trained.settings},
    }
    disk.save(folder / "settings.toml", msgspec.toml.encode(settings))
    return folder


@contextmanager
def _store(session: Session, trained: Trained, folder: Path, name: str) -> Iterator[Store]:
    """The child's also prints and shows the play, and exits with an error if it is cut short."""
    played = 0

    def store(now: float, records: Sequence[Message]) -> None:
        nonlocal played
        write(now, records)
        for record in records:
            if console and (exchange := tell(now, record)):
                console.say(exchange)
            if isinstance(record, EpisodePlayed):
                played += 1
                print(transcript(record), flush=True)

    is_shown = session.console and name == CHILD
    with (
        journal(folder, name, trained.settings.task.needs) as write,
        serving("Caregiver and child", DEFAULTS) if is_shown else nullcontext() as console,
    ):
        yield store
    if name == CHILD and played < session.episodes:
        sys.exit(f"Stopped early. The folder holds the {played} episodes played so far.")


def transcript(played: EpisodePlayed) -> str:
    lines = [f"Episode {played.episode}: return {played.total_return:,.0f}"]
    for title, tokens in played.turns.items():
        cells = ("." if token is None else token for token in tokens)
        lines.append(f"  {title:<14}" + "".join(f"{cell:>3}" for cell in cells))
    return "\n".join(lines)

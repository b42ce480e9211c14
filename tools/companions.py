"""Dialogue agents in processes of their own, on this computer's loopback."""

import multiprocessing
import secrets
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.host.talk import FAREWELL_S
from lingodroids.link.udp import UdpLink, free_addresses
from lingodroids.tools.site import KEY_BYTES

SPAWN = multiprocessing.get_context("spawn")  # JAX does not survive a fork

HasCompany = Callable[[], bool]
Part = Callable[[UdpLink, HasCompany], None]


@contextmanager
def heedless() -> Iterator[None]:
    """Processes started in here ignore Ctrl-C, which during their imports prints a traceback."""
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


@contextmanager
def companions(
    name: str, parts: Mapping[str, Part], vocabulary: Sequence[type[Message]]
) -> Iterator[tuple[UdpLink, HasCompany]]:
    """Start a process for each part. Gives our own link, and a check that none has failed."""
    addresses, key = free_addresses(name, *parts), secrets.token_bytes(KEY_BYTES)
    connect = partial(UdpLink, addresses=addresses, key=key, vocabulary=vocabulary)
    with connect(name) as link:
        others = [
            SPAWN.Process(name=who, target=_take, args=(part, partial(connect, who)), daemon=True)
            for who, part in parts.items()
        ]
        with heedless():
            for other in others:
                other.start()
        yield link, lambda: not any(other.exitcode for other in others)
        for other in others:
            other.join(FAREWELL_S)
    for other in others:
        if other.exitcode:
            raise UserError(f"The {other.name}'s process failed, so the play was cut short.")


def _take(part: Part, connect: Callable[[], UdpLink]) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    try:
        with connect() as link:
            part(link, parent.is_alive)
    except UserError as error:
        sys.exit(str(error))

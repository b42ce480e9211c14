import random
import socket
import time
from contextlib import ExitStack

import pytest

from lingodroids.core import Envelope, Message
from lingodroids.errors import UserError
from lingodroids.link.address import split_address
from lingodroids.link.udp import UdpLink, free_addresses

KEY = b"k" * 32


class Note(Message, frozen=True):
    text: str


@pytest.fixture
def addresses():
    return free_addresses("ann", "bob")


@pytest.fixture
def link(addresses):
    with ExitStack() as links:
        yield lambda name, key=KEY: links.enter_context(UdpLink(name, addresses, key, [Note]))


def talk(ann, bob, *texts):
    """What Bob has heard once Ann has had her say."""
    heard = []
    ann.send(time.monotonic(), [Envelope("bob", Note(text)) for text in texts])
    for _ in range(2000):
        for each in (bob, ann):
            heard += [mail.message.text for mail in each.receive(time.monotonic())]
            each.send(time.monotonic(), [])
        if ann.link.idle or bob.complaints:
            return heard
        time.sleep(0.001)
    pytest.fail("Ann was never acknowledged")


def tap(link):
    tape, transmit = [], link.link.transmit
    link.link.transmit = lambda now: [tape.append(each[1]) or each for each in transmit(now)]
    return tape


def test_a_message_of_many_datagrams_crosses_real_sockets(link):
    assert talk(link("ann"), link("bob"), "a", "b" * 300_000) == ["a", "b" * 300_000]


@pytest.mark.parametrize("restarted", [False, True])
def test_forged_replayed_cut_and_random_datagrams_change_nothing(link, addresses, restarted):
    ann, bob, rng = link("ann"), link("bob"), random.Random(0)
    tape = tap(ann)
    assert talk(ann, bob, "one", "two") == ["one", "two"]
    if restarted:
        bob.__exit__()
        bob = link("bob")
    junk = [b"", rng.randbytes(60_000), *(rng.randbytes(rng.randrange(1300)) for _ in range(200))]
    for datagram in tape:
        junk += [datagram, *(datagram[:cut] for cut in range(len(datagram)))]
        junk += [
            datagram[:at] + bytes([byte ^ 1]) + datagram[at + 1 :]
            for at, byte in enumerate(datagram)
        ]
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        for datagram in junk:
            stranger.sendto(datagram, split_address(addresses["bob"]))
            assert bob.receive(time.monotonic()) == []
    assert bob.link.discarded.total() > 0.9 * len(junk)
    assert bob.complaints == {}
    assert talk(ann, bob, "three") == ["three"]


def test_a_wrong_key_is_named(link):
    bob = link("bob")
    assert talk(link("ann", b"x" * 32), bob, "one") == []
    assert "ann has another key" in bob.complaints["ann"]


def test_a_wrong_version_is_named(link, addresses):
    bob = link("bob")
    with socket.socket(type=socket.SOCK_DGRAM) as ann:
        ann.bind(split_address(addresses["ann"]))
        ann.sendto(b"LD\x09" + bytes(40), split_address(addresses["bob"]))
    bob.receive(0.0)
    assert "another version" in bob.complaints["ann"]


def test_a_port_in_use_is_named(link):
    link("ann")
    with pytest.raises(UserError, match="Stop any other program that runs as ann"):
        link("ann")

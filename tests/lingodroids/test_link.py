import hmac
import itertools
import math
import random

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.core import Envelope, Lane, Message
from lingodroids.errors import UserError
from lingodroids.link import Link, QueueFull, lanes
from lingodroids.link.datagram import Ack, Data, Discard, Fragment, seal, unseal
from lingodroids.link.peer import LANES, REPLAY_WINDOW, ReplayGuard
from lingodroids.sim.radio import Radio, RadioSettings

KEY = b"k" * 32
OTHER = {"ann": "bob", "bob": "ann"}
PERFECT = RadioSettings(loss=0, duplicates=0, median_delay=0.001, delay_spread=0)
AWFUL = RadioSettings(loss=0.3, duplicates=0.2, median_delay=0.05, delay_spread=1.2)


class Note(Message, frozen=True):
    number: int
    padding: bytes = b""


class Gossip(Message, frozen=True):
    pass


class Pair:
    """Two real endpoints on a radio, stepped every 100 ms, with a tape of all that they sent."""

    def __init__(self, settings=PERFECT, seed=0):
        self.radio = Radio(settings, np.random.default_rng(seed))
        self.nonce = random.Random(seed).randbytes
        self.now = 0.0
        self.links, self.tape = {}, []
        self.heard = {name: [] for name in OTHER}
        for name in OTHER:
            self.restart(name)

    def restart(self, name):
        self.links[name] = Link(name, [OTHER[name]], KEY, [Note], self.nonce)

    def send(self, sender, message, lane=Lane.CONTROL):
        self.links[sender].send(Envelope(OTHER[sender], message, lane))

    def tick(self, count=1):
        for _ in range(count):
            self.now += 0.1
            for name, link in self.links.items():
                for datagram in self.radio.arrivals(self.now, name):
                    self.heard[name] += link.receive(self.now, datagram)
                for addressee, datagram in link.transmit(self.now):
                    self.tape.append((addressee, datagram))
                    self.radio.send(self.now, addressee, datagram)

    def settle(self):
        for _ in range(2000):
            if all(link.idle for link in self.links.values()):
                return
            self.tick()
        pytest.fail("the link never fell idle")

    def withhold(self, sender):
        return [datagram for _, datagram in self.links[sender].transmit(self.now)]

    def numbers(self, name, lane=Lane.CONTROL):
        return [mail.message.number for mail in self.heard[name] if mail.lane == lane]


def acquainted():
    pair = Pair()
    pair.send("ann", Note(0))
    pair.settle()
    pair.heard["bob"].clear()
    return pair


def signed(addressee, body):
    """A datagram built from docs/wire.md alone."""
    data = b"LD\x01" + body
    return data + hmac.digest(KEY, bytes([len(addressee)]) + addressee + data, "sha256")[:16]


names = st.sampled_from(list(OTHER))
sends = st.tuples(names, st.sampled_from(LANES), st.sampled_from([0, 990, 995, 5000, 150_000]))
seeds = st.integers(0, 2**32)


@given(st.lists(st.tuples(sends, st.integers(0, 3)), max_size=12), seeds)
def test_messages_arrive_once_and_in_order_through_an_awful_radio(script, seed):
    pair, expected = Pair(AWFUL, seed), []
    for number, ((sender, lane, size), pause) in enumerate(script):
        note = Note(number, pair.nonce(size))
        expected.append(Envelope(sender, note, lane))
        pair.send(sender, note, lane)
        pair.tick(pause)
    pair.settle()
    pair.tick(20)

    def stream(mail):
        return mail.peer, mail.lane

    assert sorted(pair.heard["ann"] + pair.heard["bob"], key=stream) == sorted(expected, key=stream)


@given(seeds)
def test_restarts_and_replays_lose_nothing_and_repeat_nothing_within_a_life(seed):
    pair, dice = Pair(AWFUL, seed), random.Random(seed)
    owed = {name: set() for name in OTHER}  # to each name, by its peer's present life
    earlier = {name: set() for name in OTHER}

    def end_life(name):
        numbers = pair.numbers(name)
        assert numbers == sorted(set(numbers))
        assert all(mail.message.padding == bytes(2500) for mail in pair.heard[name])
        earlier[name].update(numbers)
        pair.heard[name].clear()

    for number in range(60):
        name = dice.choice(list(OTHER))
        if dice.random() < 0.08:
            end_life(name)
            pair.restart(name)
            owed[OTHER[name]].clear()
        else:
            pair.send(name, Note(number, bytes(2500)))
            owed[OTHER[name]].add(number)
        for addressee, datagram in dice.sample(pair.tape, min(len(pair.tape), 5)):
            pair.radio.send(pair.now, addressee, datagram)
        pair.tick(dice.randrange(3))
    pair.settle()
    for name in OTHER:
        end_life(name)
        assert owed[name] <= earlier[name]


@pytest.mark.parametrize("restarted", [[], ["ann"], ["bob"], ["ann", "bob"]])
@pytest.mark.parametrize("talk_first", [False, True])
def test_a_replayed_conversation_delivers_nothing(restarted, talk_first):
    pair = Pair()
    pair.send("ann", Note(1))
    pair.settle()
    tape = list(pair.tape)
    for name in restarted:
        pair.restart(name)
    if talk_first:
        pair.send("ann", Note(2))
        pair.settle()
    last_heard = dict(pair.links["bob"].last_heard)
    for addressee, datagram in tape * 2:
        pair.radio.send(pair.now, addressee, datagram)
        pair.tick(3)
    assert pair.links["bob"].last_heard == last_heard
    assert set(pair.links["bob"].discarded) == {"wrong life" if restarted else "replay"}
    pair.send("ann", Note(3))
    pair.settle()
    assert pair.numbers("bob") == ([1, 2, 3] if talk_first else [1, 3])


def test_a_half_acknowledged_message_reaches_a_restarted_peer_whole():
    pair = acquainted()
    note = Note(1, pair.nonce(100_000))
    pair.send("ann", note, Lane.TELEMETRY)
    pair.tick(4)
    assert not pair.heard["bob"]
    pair.restart("bob")
    pair.settle()
    assert pair.heard["bob"] == [Envelope("ann", note, Lane.TELEMETRY)]


def test_only_the_lost_fragment_is_resent_and_at_the_deadline():
    pair = acquainted()
    ann, bob = pair.links.values()
    pair.send("ann", Note(1, bytes(5000)))
    _lost, *others = pair.withhold("ann")
    for datagram in others:
        assert bob.receive(pair.now, datagram) == []
    [ack] = pair.withhold("bob")
    ann.receive(pair.now, ack)
    assert ann.transmit(pair.now + 0.24) == []
    assert ann.deadline == pair.now + 0.25
    [(_, resent)] = ann.transmit(ann.deadline)
    assert bob.receive(pair.now, resent) == [Envelope("ann", Note(1, bytes(5000)))]


def test_a_settled_link_is_silent():
    pair = acquainted()
    pair.tape.clear()
    pair.tick(50)
    assert pair.tape == []
    assert [link.deadline for link in pair.links.values()] == [math.inf, math.inf]


def test_telemetry_keeps_to_its_rate_and_control_overtakes_it():
    pair = acquainted()
    pair.tape.clear()
    pair.send("ann", Note(1, bytes(500_000)), Lane.TELEMETRY)
    pair.tick(10)
    assert 170_000 < sum(len(data) for to, data in pair.tape if to == "bob") <= 200_000
    pair.send("ann", Note(2))
    pair.now += 0.1
    first, *telemetry = pair.withhold("ann")
    assert telemetry
    assert pair.links["bob"].receive(pair.now, first) == [Envelope("ann", Note(2))]


def test_the_same_nonces_give_the_same_datagrams():
    assert acquainted().tape == acquainted().tape


def test_every_truncation_and_bit_flip_is_discarded():
    pair = acquainted()
    bob = pair.links["bob"]
    pair.send("ann", Note(1))
    [good] = pair.withhold("ann")
    spoilt = [good[:length] for length in range(len(good))]
    for index, bit in itertools.product(range(len(good)), range(8)):
        spoilt.append(good[:index] + bytes([good[index] ^ 1 << bit]) + good[index + 1 :])
    assert not any(bob.receive(pair.now, datagram) for datagram in spoilt)
    assert bob.discarded.total() == len(spoilt)
    assert bob.deadline == math.inf
    assert bob.receive(pair.now, good) == [Envelope("ann", Note(1))]


@pytest.mark.parametrize(
    ("sender", "addressee", "key", "preamble", "reason"),
    [
        ("ann", "bob", b"another key", b"LD\x01", "bad signature"),
        ("ann", "cat", KEY, b"LD\x01", "bad signature"),
        ("eve", "bob", KEY, b"LD\x01", "unknown sender"),
        ("ann", "bob", KEY, b"LD\x02", "wrong version"),
        ("ann", "bob", KEY, b"GET", "wrong protocol"),
    ],
)
def test_a_discard_is_counted_under_its_reason(sender, addressee, key, preamble, reason):
    stranger, bob = Link(sender, [addressee], key, [Note]), Pair().links["bob"]
    stranger.send(Envelope(addressee, Note(1)))
    [(_, hello)] = stranger.transmit(0)
    bob.receive(0, preamble + hello[3:])
    assert bob.discarded == {reason: 1}
    assert bob.transmit(0) == []


@given(st.binary(max_size=200), st.booleans())
def test_random_bytes_are_discarded_even_when_signed(noise, sign):
    bob = Pair().links["bob"]
    assert bob.receive(0, signed(b"bob", noise) if sign else noise) == []
    assert bob.discarded.total() == 1


serials = st.integers(0, 4) | st.integers(0, 2**64 - 1)
acks = st.builds(Ack, serials, st.binary(max_size=16))
fragments = st.builds(Fragment, st.sampled_from(Lane), serials, st.booleans(), st.binary())


@given(st.lists(st.tuples(serials, st.tuples(acks, acks), fragments), max_size=10))
def test_a_confused_peer_with_the_key_delivers_no_nonsense(script):
    pair = acquainted()
    pair.send("ann", Note(1, bytes(3000)))
    sent = unseal(KEY, "bob", pair.withhold("ann")[0])
    for fields in script:
        datagram = seal(KEY, "ann", Data("bob", sent.addressee_life, sent.life, *fields))
        assert pair.links["ann"].receive(pair.now, datagram) == []
        pair.now += 0.3
        pair.withhold("ann")


def test_an_unknown_message_does_not_block_its_lane():
    pair = acquainted()
    pair.send("ann", Gossip())
    pair.send("ann", Note(1))
    pair.settle()
    assert pair.numbers("bob") == [1]
    assert pair.links["bob"].discarded == {"unknown message": 1}


def test_a_client_written_from_the_manual_is_understood():
    bob, life, pack = Pair().links["bob"], b"ann-life", msgspec.msgpack.encode

    def exchange(*packet):
        mail = bob.receive(0, signed(b"bob", pack(packet)))
        replies = [datagram for _, datagram in bob.transmit(0)]
        assert all(reply == signed(b"ann", reply[3:-16]) for reply in replies)
        return mail, [msgspec.msgpack.decode(reply[3:-16]) for reply in replies]

    _, [[kind, name, bob_life, challenge, echo]] = exchange(0, "ann", life, b"prove it", None)
    assert (kind, name, echo) == (0, "bob", b"prove it")
    assert exchange(0, "ann", life, None, challenge) == ([], [])
    nothing, note = [0, b""], pack({"type": "Note", "number": 7})
    _, [ack] = exchange(1, "ann", life, bob_life, 1, [nothing] * 2, [0, 1, True, note[5:]])
    assert ack == [1, "bob", bob_life, life, 1, [[0, b"\x02"], nothing], None]
    mail, _ = exchange(1, "ann", life, bob_life, 2, [nothing] * 2, [0, 0, False, note[:5]])
    assert mail == [Envelope("ann", Note(7))]


def test_the_fullest_datagram_fits():
    ack, name = Ack(2**64 - 1, bytes(16)), "n" * 32
    fragment = Fragment(Lane.TELEMETRY, 2**64 - 1, True, bytes(1024))
    packet = Data(name, bytes(8), bytes(8), 2**64 - 1, (ack, ack), fragment)
    assert unseal(KEY, name, seal(KEY, name, packet)) == packet
    with pytest.raises(UserError, match="Shorten"):
        Link("ann", [name + "n"], KEY, [Note])


def test_a_full_lane_drops_telemetry_and_refuses_control():
    pair = Pair()
    for lane, number in itertools.product(LANES, range(lanes.MAX_QUEUED_FRAGMENTS)):
        pair.send("ann", Note(number), lane)
    assert not pair.links["ann"].discarded
    pair.send("ann", Note(-1), Lane.TELEMETRY)
    assert pair.links["ann"].discarded == {"queue full": 1}
    with pytest.raises(QueueFull):
        pair.send("ann", Note(-1))


def test_an_oversized_message_is_neither_sent_nor_reassembled(monkeypatch):
    pair = acquainted()
    pair.send("ann", Note(1, bytes(5000)))
    monkeypatch.setattr(lanes, "MAX_MESSAGE_BYTES", 3000)
    with pytest.raises(ValueError, match="over 3000"):
        pair.send("ann", Note(2, bytes(5000)))
    pair.send("ann", Note(3))
    pair.settle()
    assert pair.numbers("bob") == [3]


@given(st.lists(st.integers(0, 5) | st.integers(REPLAY_WINDOW - 2, REPLAY_WINDOW + 5)))
def test_the_replay_guard_admits_exactly_the_new_and_recent_counters(counters):
    guard, seen = ReplayGuard(), set()
    for counter in counters:
        if counter in seen or counter <= max(seen, default=0) - REPLAY_WINDOW:
            with pytest.raises(Discard):
                guard.admit(counter)
        else:
            guard.admit(counter)
            seen.add(counter)


def test_only_the_newest_beat_is_sent_and_it_is_never_repeated():
    pair = acquainted()
    for number in (1, 2):
        pair.send("ann", Note(number), Lane.BEAT)
    [beat] = pair.withhold("ann")
    assert pair.links["ann"].idle
    pair.tick(20)
    assert pair.heard["bob"] == []
    assert pair.links["bob"].receive(pair.now, beat) == [Envelope("ann", Note(2), Lane.BEAT)]


def test_a_beat_that_was_overtaken_is_dropped():
    pair, beats = acquainted(), []
    for number in (1, 2):
        pair.send("ann", Note(number), Lane.BEAT)
        beats += pair.withhold("ann")
    heard = [pair.links["bob"].receive(pair.now, beat) for beat in (beats[1], beats[0], beats[1])]
    assert heard == [[Envelope("ann", Note(2), Lane.BEAT)], [], []]


def test_beats_alone_make_a_handshake_also_after_a_restart():
    pair = Pair()
    for number in range(20):
        if number == 10:
            pair.restart("bob")
        pair.send("ann", Note(number), Lane.BEAT)
        pair.tick()
    assert {8, 18} <= set(pair.numbers("bob", Lane.BEAT))

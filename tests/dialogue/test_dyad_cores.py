import select
import socket
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import permutations

import jax
import msgspec
import numpy as np
import pytest

from lingodroids.core import Envelope
from lingodroids.dialogue.dyad import episodes, needs, storage
from lingodroids.dialogue.dyad.cores import CaregiverCore, ChildCore
from lingodroids.dialogue.dyad.messages import (
    CAREGIVER,
    CHILD,
    VOCABULARY,
    Call,
    EpisodePlayed,
    Greeting,
)
from lingodroids.errors import UserError
from lingodroids.host.talk import Room, converse
from lingodroids.link.address import split_address
from lingodroids.link.udp import UdpLink, free_addresses

SHIPPED = storage.load_pair(storage.SHIPPED)
SEED = 7


class Logs(defaultdict):
    def __init__(self):
        super().__init__(list)

    def store(self, name):
        return lambda _, records: self[name].extend(records)

    @property
    def episodes(self):
        return [record for record in self[CHILD] if isinstance(record, EpisodePlayed)]


def partners(trained=SHIPPED, count=1):
    return [ChildCore(trained, SEED, count), CaregiverCore(trained, SEED)]


def logs_of(cores):
    logs = Logs()
    room = Room(cores, VOCABULARY, {name: logs.store(name) for name in (CHILD, CAREGIVER)})
    room.run(until=lambda: all(each.has_ended for each in cores))
    return logs


def test_the_shipped_pair_beats_a_blind_rotation():
    played = logs_of(partners(count=30)).episodes
    assert len({each.total_return for each in played}) == 30
    assert np.mean([each.total_return for each in played]) > -700


def test_the_cores_play_the_episodes_that_training_does():
    task = msgspec.structs.replace(SHIPPED.settings.task, speaks_every=3, shocks=0.1)
    trained = SHIPPED._replace(settings=msgspec.structs.replace(SHIPPED.settings, task=task))
    second = logs_of(partners(trained, 2)).episodes[1]
    chance = needs.chance(task, 1, SEED, "episode 1")
    play = jax.jit(episodes.play, static_argnums=(1, 2))
    batch = jax.device_get(play(trained.pair, task, trained.settings.agents, chance))
    assert second.actions == batch.actions[:, 0].tolist()
    assert second.caregiver_words == batch.caregiver_words[:, 0].tolist()
    assert second.child_words[::3] == batch.child_words[::3, 0].tolist()
    assert set(second.child_words[1::3]) == {None}
    assert np.allclose(second.levels, batch.levels[..., 0])


def test_an_episode_over_udp_with_30_percent_loss_is_the_same():
    addresses, rng = free_addresses(CHILD, CAREGIVER), np.random.default_rng(0)
    logs, lost = Logs(), []
    with ExitStack() as stack:
        relay = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        relay.bind(("127.0.0.1", 0))
        onward = dict(permutations(map(split_address, addresses.values())))
        running = []
        for partner in partners():
            seen = addresses | {partner.other: "{}:{}".format(*relay.getsockname())}
            link = stack.enter_context(UdpLink(partner.name, seen, bytes(32), VOCABULARY))
            arguments = partner, link, logs.store(partner.name), lambda: True
            running.append(stack.enter_context(ThreadPoolExecutor()).submit(converse, *arguments))
        while not all(each.done() for each in running):
            if select.select([relay], [], [], 0.05)[0]:
                datagram, source = relay.recvfrom(2000)
                lost.append(rng.random() < 0.3)
                if not lost[-1]:
                    relay.sendto(datagram, onward[source])
    assert [each.result() for each in running] == [None, None]
    assert sum(lost) > 10
    assert len(logs.episodes) == 1
    assert logs == logs_of(partners())


def test_the_caregiver_is_sent_only_words():
    child, caregiver = partners()
    received, step = [], caregiver.step
    caregiver.step = lambda now, inbox: received.extend(inbox) or step(now, inbox)
    [played] = logs_of([child, caregiver]).episodes
    greeting, *calls, farewell = (msgspec.structs.astuple(each.message) for each in received)
    assert (greeting, farewell) == ((SHIPPED.digest,), ())
    assert calls == [(0, now, word) for now, word in enumerate(played.child_words)]


def test_agents_of_different_pairs_refuse_to_play():
    other = SHIPPED._replace(pair=jax.tree.map(np.negative, SHIPPED.pair))
    cores = [ChildCore(SHIPPED, SEED, 1), CaregiverCore(other, SEED)]
    assert not logs_of(cores).episodes
    assert all("another trained pair" in each.problem for each in cores)


@pytest.mark.parametrize("message", [Call(0, 4, 1), Greeting(SHIPPED.digest)])
def test_a_partner_that_has_restarted_ends_the_play(message):
    caregiver = CaregiverCore(SHIPPED, SEED)
    caregiver.step(0, [Envelope(CHILD, Greeting(SHIPPED.digest)), Envelope(CHILD, message)])
    assert caregiver.has_ended
    assert "Start both again" in caregiver.problem


def test_a_bad_pair_file_is_explained(tmp_path):
    path, (settings, pair) = tmp_path / "pair.npz", SHIPPED
    with pytest.raises(UserError, match="Cannot read"):
        storage.load_pair(tmp_path)
    path.write_bytes(storage.SHIPPED.read_bytes()[:5000])
    with pytest.raises(UserError, match="damaged"):
        storage.load_pair(path)
    for spoil in (lambda each: each[1:], lambda each: each * np.float32("nan")):
        storage.save(path, settings, jax.tree.map(spoil, pair))
        with pytest.raises(UserError, match="does not fit"):
            storage.load_pair(path)
    np.savez(path, version=storage.VERSION + 1)
    with pytest.raises(UserError, match="Upgrade"):
        storage.load_pair(path)

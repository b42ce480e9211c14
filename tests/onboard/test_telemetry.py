import msgspec
import numpy as np
import pytest

from lingodroids.core import Envelope, Lane
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Request
from lingodroids.geometry import Place, Pose
from lingodroids.glimpse import LINK_FORMAT, Glimpse, Watch
from lingodroids.mapping.estimate import EXACTLY_HERE
from lingodroids.messages import HOST, Game
from lingodroids.onboard.mind import Mind
from lingodroids.onboard.reflex import Senses
from lingodroids.onboard.settings import RobotSettings


class Watcher:
    """The host's copy of a map."""

    def __init__(self, mind):
        self._mind, self.seen, self._blocks = mind, 0, {}

    def look(self):
        glimpse = self._mind.telemetry.answer(Watch(self.seen))
        assert len(msgspec.msgpack.encode(glimpse)) < 26_000
        self.seen, self._count = glimpse.serial, glimpse.blocks
        self._blocks |= glimpse.changed
        return glimpse

    def error(self):
        while self.look().changed:
            pass
        copy = np.frombuffer(b"".join(map(self._blocks.get, range(self._count))), LINK_FORMAT)
        chart = self._mind.slam.map
        return np.abs(copy - chart.poses[chart.links.ends, :2].ravel()).max()


@pytest.fixture
def mind():
    mind = Mind("ann", ["ann", "bob"], RobotSettings(), LanguageSettings(), 1, "run")
    chart = mind.slam.map
    for experience in range(1, 2100):
        chart.add(Pose(experience / 10, experience % 7), 0.0)
        chart.links.add(experience - 1, experience, EXACTLY_HERE, 1.0)
    return mind


def test_the_hosts_copy_follows_the_map_in_small_steps(mind):
    host, chart, rng = Watcher(mind), mind.slam.map, np.random.default_rng(0)
    assert host.error() < 1e-4
    chart.poses[300] += 0.5
    assert list(host.look().changed) == [1]
    for _ in range(5):
        for old in rng.choice(chart.live[2:], 30, replace=False):
            chart.merge(old, into=0)
        chart.poses += rng.normal(0, 0.02, 3)
        assert host.error() <= 0.031


def test_a_glimpse_that_never_arrived_is_made_good(mind):
    host = Watcher(mind)
    host.error()
    mind.slam.map.poses += 1
    mind.telemetry.answer(Watch(host.seen))
    assert host.error() < 1e-4
    assert Watcher(mind).error() < 1e-4


def test_words_are_sent_when_they_are_new_or_have_moved(mind):
    host = Watcher(mind)
    host.look()
    mind.player.attention[1] = Place(10)
    word = mind.player.answer(Request(1, Game.WHERE_ARE_WE, ()), 0.0).response.word
    assert host.look().speech.uses["toponym"] == [(word, (1.0, 3.0))]
    assert not any(host.look().speech for _ in range(5))
    mind.slam.map.poses[10, 0] = 1.5
    [moved] = filter(None, (host.look().speech for _ in range(5)))
    assert moved.meetings == {1: (1.5, 3.0)}


def test_it_answers_only_the_host_and_at_most_five_times_a_second(mind):
    def glimpses(start, *askers):
        inbox = [Envelope(asker, Watch(0)) for asker in askers]
        steps = (mind.step(start + k / 10, Senses([], []), None, None, inbox) for k in range(10))
        return [each for out in steps for each in out.mail if isinstance(each.message, Glimpse)]

    assert glimpses(0) == glimpses(1, "bob") == []
    sent = glimpses(2, HOST, HOST)
    assert [(each.peer, each.lane) for each in sent] == [(HOST, Lane.TELEMETRY)] * 5
    assert sent[0].message.stopped_because == "host silent"
    assert not any(sent[0].message.sensors.values())

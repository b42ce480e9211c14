import itertools
import math
from collections import Counter
from unittest.mock import ANY

import numpy as np
import pytest
from hearing_rooms import TICK, Robots

from lingodroids.core import Envelope, Output
from lingodroids.dtmf.beeps import beep
from lingodroids.errors import UserError
from lingodroids.onboard.hearing import Hearing, HearingSettings, RangeCall, Verdict
from lingodroids.sim.acoustics import Air, SoundSettings

WIDTH, DEPTH = 9.0, 8.5
# A partition runs along x = 4, with a doorway from y = 4 to 4.9.
PARTITION, DOORWAY = 4.0, (4.0, 4.9)


def obstruction(a, b):
    walls = sum((a[0] < x) != (b[0] < x) for x in (0, WIDTH))
    walls += sum((a[1] < y) != (b[1] < y) for y in (0, DEPTH))
    if (a[0] < PARTITION) != (b[0] < PARTITION):
        y = a[1] + (b[1] - a[1]) * (PARTITION - a[0]) / (b[0] - a[0])
        walls += not DOORWAY[0] < y < DOORWAY[1]
    return walls, 0


def room(p):
    x, y = p
    side = 0 if x < PARTITION else WIDTH
    return np.array([(2 * side - x, y), (2 * PARTITION - x, y), (x, -y), (x, 2 * DEPTH - y)])


def standing_room(p):
    door = (PARTITION, min(DOORWAY, key=lambda y: abs(y - p[1])))
    in_doorway = DOORWAY[0] < p[1] < DOORWAY[1]
    to_partition = math.dist(p, door) if in_doorway else abs(p[0] - PARTITION)
    return min(p[0], p[1], WIDTH - p[0], DEPTH - p[1], to_partition) > 0.25


def places(rng, nearest, farthest, walled):
    """Two places at random; with a wall between them, both are near the doorway."""
    while True:
        a = rng.uniform((3, 3), (5, 6)) if walled else rng.uniform(0, (WIDTH, DEPTH))
        angle = rng.uniform(0, math.tau)
        b = a + rng.uniform(nearest, farthest) * np.array([math.cos(angle), math.sin(angle)])
        a, b = tuple(a.tolist()), tuple(b.tolist())
        if standing_room(a) and standing_room(b) and bool(obstruction(a, b)[0]) == walled:
            return a, b


class Office(Robots):
    """Robots in the simulator's air."""

    def __init__(self, seed=0, names="ab", **settings):
        self.positions = {"a": (6.0, 4.0), "b": (7.0, 4.0), "c": (6.0, 4.6), "d": (7.0, 4.6)}
        self.velocities = dict.fromkeys(names, (0.0, 0.0))
        super().__init__(Air(SoundSettings(), names, seed, obstruction, room), names, **settings)

    def listen(self):
        for name, (vx, vy) in self.velocities.items():
            x, y = self.positions[name]
            self.positions[name] = x + vx * TICK, y + vy * TICK
        speeds = {name: math.hypot(*velocity) for name, velocity in self.velocities.items()}
        return self.air.listen(self.now, self.positions, speeds)


def survey(count, nearest, farthest, walled=False, speed=0.0):
    """The true distance halfway through each exchange, and the caller's verdict."""
    rng = np.random.default_rng(count)
    for trial in range(count):
        if trial % 25 == 0:
            office = Office(seed=trial)
        pair = places(rng, nearest, farthest, walled)
        for name, (x, y) in zip("ab", pair, strict=True):
            angle = rng.uniform(0, math.tau)
            vx, vy = office.velocities[name] = speed * math.cos(angle), speed * math.sin(angle)
            office.positions[name] = x - 0.6 * vx, y - 0.6 * vy
        yield math.dist(*pair), office.exchange()[0]


def test_robots_in_sight_and_within_range_hear_each_other():
    results = list(survey(300, 0.5, 1.4))
    errors = [abs(verdict.distance_m - truth) for truth, verdict in results if verdict.heard]
    assert len(errors) >= 294
    assert np.percentile(errors, 95) < 0.1


def test_robots_out_of_range_never_hear_each_other():
    assert not any(verdict.heard for _, verdict in survey(400, 1.75, 3.0))


def test_robots_never_hear_each_other_through_a_wall_beside_a_doorway():
    assert not any(verdict.heard for _, verdict in survey(400, 0.5, 1.75, walled=True))


def test_driving_robots_usually_get_a_rough_distance():
    results = survey(200, 1.0, 3.0, speed=0.4)
    assert sum(abs((v.distance_m or math.inf) - truth) < 0.5 for truth, v in results) > 140


def test_both_robots_have_a_verdict_within_a_second_and_a_half():
    office = Office()
    start = office.now
    caller, answerer = office.exchange()
    assert office.now - start <= 1.5
    assert caller == Verdict(1, "b", pytest.approx(1.0, abs=0.1), True, ANY)
    assert answerer == Verdict(1, "a", pytest.approx(caller.distance_m), True, ANY)


@pytest.mark.parametrize("rule", ["flight", "loudness"])
def test_each_robot_judges_by_its_own_range(rule):
    office = Office(decide_by=rule, range_m=3.0)
    office.robots["b"] = Hearing("b", "ab", HearingSettings(decide_by=rule, range_m=0.3))
    assert [verdict.heard for verdict in office.exchange()] == [True, False]


def test_lost_samples_never_bring_a_robot_nearer():
    office = Office()
    office.positions["b"] = (8.0, 4.0)

    def overflow(name, audio):  # 24 samples between the beeps would read as half a metre
        lost = 24 if (name, office.ticks) == ("b", 8) else 0
        return audio._replace(index=audio.index + lost, samples=audio.samples[lost:])

    office.microphone = overflow
    assert [verdict.distance_m for verdict in office.exchange()] == [None, None]


@pytest.mark.parametrize("robot, age", [(0, 0), (2, 0), (1, 1)], ids=["own", "third", "old"])
def test_another_beep_from_the_partners_place_is_not_the_partner(robot, age):
    office = Office(attempts=1)
    for exchange in range(1, 100):
        wrong = beep(robot, exchange - age)
        office.speaker = lambda name, sound, wrong=wrong: wrong if name == "b" else sound
        assert not any(verdict.heard for verdict in office.exchange())


def test_a_beep_drowned_by_a_third_robots_is_tried_again():
    heard = Counter()
    for seed, attempts in itertools.product(range(20), (1, 3)):
        office = Office(seed, "abc", attempts=attempts)
        office.positions["c"] = (6.0, 4.3)
        office.call("a", "b")
        office.tick()
        office.air.play("c", office.now, 2 * beep(2, seed))
        office.settle()
        heard[attempts] += all(office.verdicts[name][0].heard for name in "ab")
    assert heard[1] <= 5 and heard[3] >= 19


def test_two_pairs_that_beep_at_once_are_nearly_always_both_heard():
    verdicts = []
    for seed in range(20):
        office = Office(seed, "abcd")
        office.call("a", "b")
        office.call("c", "d")
        office.settle()
        verdicts += [verdict for [verdict] in office.verdicts.values()]
    distances = [verdict.distance_m for verdict in verdicts if verdict.distance_m]
    assert len(distances) >= 0.9 * len(verdicts)
    assert distances == pytest.approx([1.0] * len(distances), abs=0.15)


def test_endless_collisions_end_in_one_verdict_after_the_last_attempt():
    office = Office()
    office.speaker = lambda name, sound: beep(2, office.ticks) if name == "b" else sound
    assert [verdict.heard for verdict in office.exchange()] == [False, False]
    assert len(office.beeps) == 2 * HearingSettings().attempts
    assert [len(verdicts) for verdicts in office.verdicts.values()] == [1, 1]


@pytest.mark.parametrize("place", [(8.5, 8.0), (3.0, 1.0)], ids=["far", "walled"])
def test_a_partner_out_of_earshot_is_no_collision(place):
    office = Office()
    office.positions["b"] = place
    for _ in range(50):
        assert not any(verdict.heard for verdict in office.exchange())
        assert len(office.beeps) == 2


def test_by_loudness_each_robot_trusts_its_own_microphone():
    office = Office(decide_by="loudness")
    gains = {"a": 2.0, "b": 0.25}
    office.microphone = lambda name, audio: audio._replace(samples=audio.samples * gains[name])
    assert [verdict.heard for verdict in office.exchange()] == [True, False]


def test_a_dead_microphone_times_out():
    office = Office()
    office.microphone = lambda name, audio: None
    assert office.exchange() == (Verdict(1, "b", None, False), Verdict(1, "a", None, False))
    assert office.now < 2.5


def test_a_resent_message_only_delays_the_verdict():
    for late in range(5):
        office, sent = Office(), itertools.count()
        office.delay = lambda sent=sent, late=late: 4 if next(sent) == late else 1
        assert all(verdict.heard for verdict in office.exchange())


def test_when_two_robots_call_each_other_one_call_goes_through():
    office = Office()
    office.call("a", "b")
    office.call("b", "a")
    office.settle()
    for verdicts in office.verdicts.values():
        assert sorted((v.exchange, v.heard) for v in verdicts) == [(1, True), (2, False)]


def test_every_call_gets_one_verdict_at_each_end_however_late_the_mail():
    rng, office, calls = np.random.default_rng(0), Office(names="abc"), Counter()
    office.delay = lambda: rng.choice([1, 4, 30], p=[0.85, 0.1, 0.05])
    for _ in range(2000):
        caller, partner = rng.permutation(list("abc"))[:2].tolist()
        if rng.random() < 0.15 and not office.robots[caller].busy:
            office.call(caller, partner)
            exchange = calls.total() // 2 + 1
            calls.update([(exchange, caller, partner), (exchange, partner, caller)])
        office.tick()
    office.settle()
    given = [(name, v) for name, verdicts in office.verdicts.items() for v in verdicts]
    assert Counter((v.exchange, name, v.partner) for name, v in given) == calls
    assert sum(v.heard for _, v in given) > 40


def test_a_call_from_outside_the_roster_is_ignored():
    hearing, out = Hearing("a", "ab", HearingSettings()), Output()
    assert hearing.step(0.0, None, [Envelope("host", RangeCall(1))], out) == (None, [])
    assert not hearing.busy and not out.mail


def test_a_ninth_robot_is_refused():
    with pytest.raises(UserError, match="8 robots"):
        Hearing("a", "abcdefghi", HearingSettings())

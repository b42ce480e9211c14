import pytest

from lingodroids.core import Envelope
from lingodroids.games.catch_up import Recall, Recalled
from lingodroids.games.messages import Request, Response
from lingodroids.host.agenda import ExperimentSettings, Stage
from lingodroids.host.core import Host
from lingodroids.host.journal import GamePlayed, Interrupted, OrderGiven
from lingodroids.host.supervisor import FORGETFUL
from lingodroids.messages import Game, Order, Play, Status

ROBOTS = ("ann", "bob", "cy")
PLAY = Play(0, 60.0, 1, Game.WHERE_ARE_WE, "ann", "bob", 0.0)
GIVEN = OrderGiven(Stage.EXPLORATION, 1, PLAY)
RESPONSE = Response(Request(1, Game.WHERE_ARE_WE, ()), "kuzo")
PLAYED = GamePlayed(Stage.EXPLORATION, 7.0, PLAY, RESPONSE)


def step(host, now, joined_s=0.0, **said):
    inbox = [Envelope(robot, Status("today", joined_s=joined_s)) for robot in ROBOTS]
    return host.step(now, inbox + [Envelope(*each) for each in said.items()])


def sent(out, kind):
    return [peer for peer, message, _ in out.mail if isinstance(message, kind)]


def answers(time, held_by, overhears=False):
    return {r: Recalled(time, [(7.0, RESPONSE)] * (r in held_by), overhears) for r in ROBOTS}


@pytest.mark.parametrize(("overhears", "told"), [(False, ["bob"]), (True, ["bob", "cy"])])
def test_a_game_that_only_its_speaker_holds_is_recorded_at_its_time_and_passed_on(overhears, told):
    host = Host(ExperimentSettings(), ROBOTS, "today", [GIVEN])
    out = step(host, 20.0)
    assert sent(out, Recall) == list(ROBOTS)
    assert Interrupted(Stage.EXPLORATION, 20.0, PLAY, "the host restarted") in out.records
    assert not sent(step(host, 20.1), Order)
    out = step(host, 20.2, **answers(20.0, ["ann"], overhears))
    assert (out.records, sent(out, Response)) == ([PLAYED], told)
    assert sent(step(host, 20.3), Order)


def test_answers_from_before_another_restart_do_not_count():
    host = Host(ExperimentSettings(), ROBOTS, "today", [GIVEN, PLAYED])
    step(host, 20.0)
    assert sent(step(host, 21.0, joined_s=21.0, **answers(20.0, ROBOTS)), Recall)
    assert not sent(step(host, 21.1, joined_s=21.0), Order)
    out = step(host, 21.2, joined_s=21.0, **answers(21.0, ROBOTS))
    assert PLAYED not in out.records and not sent(out, Response)
    assert sent(step(host, 21.3, joined_s=21.0), Order)


def test_everyone_waits_for_a_speaker_that_has_lost_its_words():
    host = Host(ExperimentSettings(), ROBOTS, "today", [GIVEN, PLAYED])
    step(host, 20.0)
    step(host, 20.1, **answers(20.0, ["bob"]))
    assert not sent(step(host, 20.2), Order)
    assert host.supervisor.troubles["ann"] == FORGETFUL

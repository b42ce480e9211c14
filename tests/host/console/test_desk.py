import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from lingodroids.core import Envelope
from lingodroids.errors import UserError
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Request, Response
from lingodroids.glimpse import Glimpse, Speech, Watch
from lingodroids.host.agenda import ExperimentSettings, Stage
from lingodroids.host.console.board import Board
from lingodroids.host.console.commands import Command, parse
from lingodroids.host.console.desk import Desk
from lingodroids.host.console.pace import Pace
from lingodroids.host.console.roll import Member
from lingodroids.host.console.server import Console
from lingodroids.host.console.terminal import answer
from lingodroids.host.core import Host
from lingodroids.host.journal import DoorsOpened, Note, StageSkipped
from lingodroids.messages import Errand, Game, Heartbeat, Status, WordKind, WordUse

ROBOTS = ("ann", "bob", "cy")
KUZO = Speech({WordKind.TOPONYM: [WordUse("kuzo", (1.0, 2.0))]}, {})


class Day:
    def __init__(self, **settings):
        self.host = Host(ExperimentSettings(**settings), ROBOTS, "run")
        self.desk = Desk(self.host, Board(Console(""), ROBOTS, LanguageSettings()))
        self.host.onlooker = self.desk.hear
        self.now, self.sent, self.journal = 0.0, [], []
        for _ in range(2):
            self.report(*ROBOTS)

    def step(self, *inbox, seconds=0.2):
        self.now += seconds
        out = self.host.step(self.now, [Envelope(*each) for each in inbox])
        self.sent += [envelope.message for envelope in out.mail]
        self.journal += out.records

    def report(self, *robots, seconds=0.2, **status):
        self.step(
            *((name, Status("run", volts=12.5, **status)) for name in robots), seconds=seconds
        )

    def type(self, line):
        return answer(self.desk, line)

    @property
    def heartbeat(self):
        return next(each for each in reversed(self.sent) if isinstance(each, Heartbeat))


def test_the_stop_counts_as_held_only_on_every_robots_own_word():
    day = Day()
    day.type("")
    day.report("ann", "bob", halted=True)
    assert day.heartbeat.halt
    assert day.desk.alert() == "Stopping. No confirmation from cy."
    reasons = [robot.stopped_because for robot in day.desk.situation().robots]
    assert reasons == ["emergency stop", "emergency stop", ""]
    day.report("ann", "bob", halted=True, seconds=2)
    assert day.desk.alert().startswith("Stop not confirmed. No confirmation from cy. ")
    day.report(*ROBOTS, halted=True)
    at_rest = Glimpse(1, day.now, stopped_because="emergency stop", is_at_rest=True)
    braking, idle = replace(at_rest, is_at_rest=False), replace(at_rest, stopped_because="")
    day.step(("ann", at_rest), ("bob", idle), ("cy", braking))
    assert "Not seen at rest: bob, cy." in day.desk.alert()
    day.step(("bob", at_rest), ("cy", at_rest))
    assert day.desk.alert() == "Stopped. Confirmed by ann, bob, cy."

    day.type("release")
    day.type("stop")
    assert day.desk.alert() == "Stopping. No confirmation from ann, bob, cy."


def test_a_release_cannot_undo_a_stop_that_its_sender_had_not_seen():
    day = Day()
    day.type("")
    seen = day.desk.situation().presses
    day.type("")
    with pytest.raises(UserError, match="pressed again"):
        day.desk.obey(Command("release", presses=seen))
    day.step()
    assert day.heartbeat.halt
    day.desk.obey(Command("release", presses=day.desk.situation().presses))
    day.step()
    assert day.heartbeat.halt is False


def test_a_stop_from_an_earlier_run_can_be_released():
    day = Day()
    assert "release" not in day.desk.situation().controls
    day.report("bob", halted=True)
    assert "release" in day.desk.situation().controls


def test_a_pause_holds_the_robots_and_start_does_not_release_the_stop():
    day = Day()
    day.type("pause")
    day.step()
    assert day.heartbeat.waiting and not day.heartbeat.halt
    day.type("")
    day.type("start")
    day.step()
    assert day.heartbeat.halt and not day.heartbeat.waiting


def test_the_terminal_has_every_control():
    day = Day(stages=(Stage.EXPLORATION, Stage.FURTHER_EXPLORATION))
    assert "none yet" in day.type("go kuzo")
    assert "until the host asks" in day.type("doors")
    assert "wall clock" in day.type("speed 4")
    assert day.type("note  ") == "The note is empty."
    with day.desk.board:
        day.step(("ann", Glimpse(1, day.now, speech=KUZO, sensors={"laser": False})))
    assert day.type("words") == "ann: kuzo: imagined place at 1.0, 2.0 m on its map"

    noted_at = day.now
    for line in ("Note =Lights  off", "go kuzo"):
        day.type(line)
    day.step(("ann", Response(Request(9, Game.GO_TO, ()), "pize")))
    assert Note(noted_at, "=Lights off") in day.journal
    assert [each.word for each in day.sent if isinstance(each, Errand)] == ["kuzo"] * 3
    assert "ann: Going to kuzo, 12.5 V, laser silent." in day.type("status")
    assert 'ann: "Meet me at pize"' in day.type("talk")

    with pytest.raises(UserError, match="already ended"):
        day.desk.obey(Command("skip", stage=1))
    day.type("skip")
    day.step()
    assert StageSkipped(Stage.EXPLORATION) in day.journal
    assert not day.heartbeat.halt


def test_a_spell_of_trouble_is_one_entry_of_the_conversation():
    day = Day()
    for fault in ("base silent", "motors off", "base silent", "", "low battery"):
        day.report("bob", fault=fault, seconds=0.7)
    assert day.type("talk").splitlines() == [
        "0:00:01 bob: base silent, motors off. Over after 2 s.",
        "0:00:03 bob: low battery.",
    ]


def test_the_doors_are_asked_for():
    day = Day(stages=(Stage.FURTHER_EXPLORATION,))
    assert day.desk.situation().headline == "Open the doors"
    day.type("doors")
    day.step()
    assert DoorsOpened() in day.journal and day.desk.situation().headline == "Running"


@given(
    st.text("gonte \t\n=é")
    | st.sampled_from(["releas", "release now", "start!", "skip it", "gogo"])
)
def test_any_other_line_is_the_stop(line):
    words = line.lower().split()
    is_whole = words in (["release"], ["start"], ["pause"], ["skip"], ["doors"])
    if not (is_whole or words[:1] in (["go"], ["note"], ["speed"])):
        assert parse(line) == Command("stop")


@pytest.mark.parametrize("speed", ["", "0", "-1", "nan", "inf", "fast", "1001"])
def test_a_senseless_speed_is_refused(speed):
    with pytest.raises(UserError, match="Give a speed"):
        Pace(speed)


def test_a_robot_is_asked_for_one_glimpse_at_a_time_and_only_while_it_answers():
    ann = Member("ann")
    assert ann.ask(0, 0, 0.2) is None
    ann.hear(0, Status("run"))
    assert [ann.ask(0, wall, 0.2) for wall in (0, 1, 4.9)] == [Watch(0), None, None]
    ann.see(Glimpse(1, 0.0, heartbeats=10))
    assert [ann.ask(0, wall, 0.2) for wall in (0.1, 1, 6)] == [None, Watch(1), Watch(1)]
    ann.see(Glimpse(2, 10.0, heartbeats=40, sensors={"laser": True}))
    assert ann.health(1, "", "", "").link == 0.6
    assert ann.ask(3, 60, 0.2) is None
    lost = ann.health(3, "", "not answering", "paused")
    assert (lost.stopped_because, lost.link, lost.sensors) == ("", None, {})

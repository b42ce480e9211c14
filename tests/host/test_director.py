import pytest

from lingodroids.core import Envelope
from lingodroids.games.messages import Request, Response, Trip
from lingodroids.host.agenda import ExperimentSettings, GameCounts
from lingodroids.host.director import Director
from lingodroids.host.journal import DoorsOpened, GamePlayed, GoToPlayed, OrderFinished, Surveyed
from lingodroids.messages import Done, Game, Snapshot, Survey

ROBOTS = "ann", "bob"
SETTINGS = ExperimentSettings(GameCounts(1, 1, 0, 0, 0, 0))
# Orders 1 and 4 are partings; 3, 6, 7, 9 and 10 are surveys.
WHERE_ARE_WE, FIRST_SURVEY, GO_TO, FURTHER_EXPLORATION, END = 2, 3, 5, 8, 12
KUZO = Response(Request(1, Game.WHERE_ARE_WE, ()), "kuzo", invented=True)


def snapshot(order):
    return Snapshot(order, [], [], [], {}, {})


class Host:
    def __init__(self, journal=()):
        self.director = Director(SETTINGS, ROBOTS, journal)
        self.journal, self.now = list(journal), 0.0

    def step(self, *inbox, doors_open=False):
        """The orders that go out, as addressee and number."""
        self.now += 1
        out = self.director.step(self.now, [Envelope(*mail) for mail in inbox], doors_open)
        self.journal += out.records
        return [(mail.peer, mail.message.number) for mail in out.mail]

    def run_to(self, number, doors_open=False):
        self.step(doors_open=doors_open)
        for _, order in self.director.tasks[self.director.finished_tasks : number]:
            report = snapshot(order.number) if isinstance(order, Survey) else Done(order.number)
            self.step(*[(robot, report) for robot in ROBOTS], doors_open=doors_open)
        return self

    def records(self, kind):
        return [record for record in self.journal if isinstance(record, kind)]

    def go_to(self, **trips):
        self.run_to(GO_TO).step(*trips.items())
        self.run_to(GO_TO + 1)
        [played] = self.records(GoToPlayed)
        return played


@pytest.fixture
def host():
    return Host()


def test_the_next_order_goes_out_once_when_both_robots_are_done(host):
    assert host.step() == [("ann", 0), ("bob", 0)]
    assert host.step() == host.step(("bob", Done(0, "stuck"))) == []
    assert host.step(("ann", Done(0))) == [("ann", 1), ("bob", 1)]
    assert host.journal == [OrderFinished(0, {"bob": "stuck"})]


def test_repeated_late_and_early_reports_finish_nothing(host):
    host.run_to(1)
    assert host.step(("ann", Done(1)), ("ann", Done(1)), ("bob", Done(0)), ("bob", Done(2))) == []
    assert host.journal == [OrderFinished(0, {})]


def test_reports_from_a_robot_with_no_part_in_the_order_are_ignored(host):
    host.run_to(FIRST_SURVEY).step(("eve", snapshot(3)), ("eve", Done(3, "lost")))
    host.run_to(GO_TO).step(("eve", Trip(2, "pize", True)))
    assert host.go_to().speaker.word == ""
    assert [record.robot for record in host.records(Surveyed)] == ["ann", "bob"]
    assert not any(record.problems for record in host.records(OrderFinished))


def test_a_survey_waits_for_both_snapshots_not_for_done(host):
    host.run_to(FIRST_SURVEY)
    assert host.step(("ann", Done(3)), ("bob", Done(3)), ("ann", snapshot(3))) == []
    assert host.step(("bob", snapshot(2))) == []
    assert {number for _, number in host.step(("bob", snapshot(3)))} == {4}


def test_a_game_is_recorded_once_even_if_its_response_is_late_or_repeated(host):
    host.run_to(FIRST_SURVEY).step(("ann", KUZO), ("ann", KUZO))
    reborn = Host(host.journal)
    reborn.step(("ann", KUZO))
    [played] = reborn.records(GamePlayed)
    assert (played.stage, played.order.speaker, played.response) == ("exploration", "ann", KUZO)


@pytest.mark.parametrize(
    "mail",
    [
        ("bob", KUZO),
        ("ann", Response(KUZO.request, "")),
        ("ann", Response(Request(99, Game.WHERE_ARE_WE, ()), "kuzo")),
        ("bob", Response(Request(2, Game.GO_TO, ()), "kuzo")),
    ],
    ids=["from the hearer", "no answer", "no such game", "go-to"],
)
def test_only_a_speakers_word_in_a_naming_game_is_a_game_played(host, mail):
    host.run_to(WHERE_ARE_WE).step(mail)
    assert host.records(GamePlayed) == []


def test_further_exploration_waits_for_the_doors(host):
    host.step(doors_open=True)  # too soon to count
    host.run_to(FURTHER_EXPLORATION)
    assert host.director.wants_doors_open and host.step() == []
    assert host.step(doors_open=True) == [("ann", 8), ("bob", 8)]
    assert host.records(DoorsOpened) == [DoorsOpened()]
    assert not Host(host.journal).director.wants_doors_open


def test_after_the_last_order_there_is_nothing_to_do(host):
    host.run_to(END, doors_open=True)
    assert host.director.task is None and host.step(("ann", Done(10))) == []
    assert [record.order for record in host.records(OrderFinished)] == list(range(END))


@pytest.mark.parametrize("unfinished", range(END))
def test_a_rebuilt_director_carries_on_from_the_first_unfinished_order(host, unfinished):
    reborn = Host(host.run_to(unfinished, doors_open=True).journal)
    assert sorted(reborn.step(doors_open=True)) == [("ann", unfinished), ("bob", unfinished)]
    reborn.run_to(END, doors_open=True)
    assert [record.order for record in reborn.records(OrderFinished)] == list(range(END))
    assert (len(reborn.records(Surveyed)), len(reborn.records(GoToPlayed))) == (10, 1)


def test_a_rebuilt_director_keeps_the_reports_that_are_waiting_for_it(host):
    reborn = Host(host.run_to(1).journal)
    reborn.step(("ann", Done(1)), ("bob", Done(1)))
    assert reborn.journal[-1] == OrderFinished(1, {})


def test_a_go_to_game_is_not_replayed_if_the_journal_ends_at_its_record(host):
    played = host.go_to()
    torn = host.journal[: host.journal.index(played) + 1]
    assert Host(torn).step() == [("ann", 6), ("bob", 6)]


DECLINES = Trip(2, "kuzo", began=False)
LOST = Trip(2, "kuzo", began=True)
ARRIVES = Trip(2, "kuzo", began=True, found=True)
HEARS = Trip(2, "kuzo", began=True, found=True, heard=True)


@pytest.mark.parametrize(
    ("ann", "bob", "outcome"),
    [
        (HEARS, HEARS, "both_met"),
        (HEARS, ARRIVES, "one_met"),
        (ARRIVES, ARRIVES, "both_found_not_met"),
        (LOST, HEARS, "one_found"),
        (LOST, LOST, "neither_found"),
        (DECLINES, LOST, "declined"),
    ],
)
def test_a_go_to_games_outcome_comes_from_both_robots_own_records(host, ann, bob, outcome):
    played = host.go_to(ann=ann, bob=bob)
    assert (played.outcome, played.speaker, played.hearer) == (outcome, bob, ann)


def test_a_robot_that_reports_no_trip_of_this_game_has_not_found_the_place(host):
    played = host.go_to(ann=HEARS, bob=Trip(1, "kuzo", True, True, heard=True))
    assert (played.outcome, played.speaker.reason) == ("one_found", "no report")


@pytest.mark.parametrize(("word", "imagined"), [("kuzo", False), ("pize", True), ("", False)])
def test_a_word_that_no_where_are_we_game_used_is_imagined(host, word, imagined):
    host.run_to(WHERE_ARE_WE).step(("ann", KUZO))
    trip = Trip(2, word, began=True)
    assert Host(host.journal).go_to(ann=trip, bob=trip).imagined is imagined

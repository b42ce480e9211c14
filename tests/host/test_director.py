import pytest

from lingodroids.core import Envelope, Output
from lingodroids.games.messages import Request, Response, Trip
from lingodroids.host.agenda import ExperimentSettings, GameCounts
from lingodroids.host.director import Director
from lingodroids.host.journal import (
    DoorsOpened,
    GamePlayed,
    GoToPlayed,
    Interrupted,
    MeetingMissed,
    OrderFinished,
    Surveyed,
)
from lingodroids.host.ledger import MEETING_TRIES
from lingodroids.messages import (
    Done,
    Encounter,
    Errand,
    Explore,
    Game,
    Mingle,
    Part,
    Play,
    Snapshot,
    Survey,
)

ROBOTS = "ann", "bob"
ONE_OF_EACH = GameCounts(1, 1, 0, 0, 0, 0, 1)
# Places on the agenda of two robots
WHERE_ARE_WE, FIRST_SURVEY, GO_TO, FURTHER_EXPLORATION, END = 1, 2, 4, 7, 11
KUZO = Response(Request(1, Game.WHERE_ARE_WE, ()), "kuzo", invented=True)


def snapshot(order):
    return Snapshot(order, [], [], [], {}, {})


class Host:
    def __init__(self, journal=(), robots=ROBOTS, games=ONE_OF_EACH, **settings):
        self.director = Director(ExperimentSettings(games=games, **settings), robots, journal)
        self.journal, self.now, self.orders = list(journal), 0.0, {}

    def step(self, *inbox, doors_open=False):
        """The orders that go out, as addressee and kind."""
        self.now += 1
        out = self.director.step(self.now, [Envelope(*mail) for mail in inbox], doors_open)
        self.journal += out.records
        self.orders |= {mail.peer: mail.message for mail in out.mail}
        return [(mail.peer, type(mail.message)) for mail in out.mail]

    def finish(self, *robots, doors_open=False):
        """Each reports on its latest order."""
        orders = {robot: self.orders[robot] for robot in robots}
        reports = (
            (robot, (snapshot if isinstance(order, Survey) else Done)(order.number))
            for robot, order in orders.items()
        )
        return self.step(*reports, doors_open=doors_open)

    def encounter(self, one, other, exchanges=(5, 5)):
        sides = zip((one, other), (other, one), exchanges, strict=True)
        return self.step(*((a, Encounter(self.orders[a].number, b, n)) for a, b, n in sides))

    def speak(self, robot, word="kuzo"):
        order = self.orders[robot]
        self.step((order.speaker, Response(Request(order.game, order.kind, ()), word, True)))

    def run_to(self, place, doors_open=False):
        self.step(doors_open=doors_open)
        while self.director.progress[0] < place:
            if isinstance(self.orders["ann"], Mingle):
                self.encounter(*ROBOTS)
            if isinstance(self.orders["ann"], Play):
                self.speak("ann")
            self.finish(*ROBOTS, doors_open=doors_open)
            self.step(doors_open=doors_open)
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


def both(kind):
    return [(robot, kind) for robot in ROBOTS]


def test_the_next_order_goes_out_once_when_both_robots_are_done(host):
    assert host.step() == both(Explore)
    assert host.step() == host.step(("bob", Done(0, "stuck"))) == []
    assert host.step(("ann", Done(0))) == both(Mingle)
    assert host.records(OrderFinished) == [OrderFinished(0, {"bob": "stuck"})]


def test_repeated_late_and_early_reports_finish_nothing(host):
    number = host.run_to(GO_TO).orders["ann"].number
    reports = [("ann", Done(number))] * 2 + [("bob", Done(number - 1)), ("bob", Done(number + 1))]
    assert host.step(*reports) == [] and host.records(GoToPlayed) == []


def test_reports_from_a_robot_with_no_part_in_the_order_are_ignored(host):
    number = host.run_to(FIRST_SURVEY).orders["ann"].number
    host.step(("eve", snapshot(number)), ("eve", Done(number, "lost")))
    host.run_to(GO_TO).step(("eve", Trip(2, "pize", True)))
    assert host.go_to().speaker.word == ""
    assert [record.robot for record in host.records(Surveyed)] == ["ann", "bob"]
    assert not any(record.problems for record in host.records(OrderFinished))


def test_a_survey_waits_for_both_snapshots_not_for_done(host):
    n = host.run_to(FIRST_SURVEY).orders["ann"].number
    assert host.step(("ann", Done(n)), ("bob", Done(n)), ("ann", snapshot(n))) == []
    assert host.step(("bob", snapshot(n - 1))) == []
    assert host.step(("bob", snapshot(n))) == both(Part)


def test_robots_play_where_are_we_only_once_both_report_the_same_beeps(host):
    host.run_to(WHERE_ARE_WE)
    assert host.encounter("ann", "bob", exchanges=(5, 6)) == []
    assert host.encounter("ann", "bob") == both(Play)


def test_a_meeting_that_came_to_nothing_is_tried_again_but_not_for_ever(host):
    host.run_to(WHERE_ARE_WE)
    for _ in range(MEETING_TRIES - 1):
        host.encounter(*ROBOTS)
        assert host.orders["ann"].game == 1 and host.finish(*ROBOTS) == both(Mingle)
    host.encounter(*ROBOTS)
    assert host.finish(*ROBOTS) == both(Survey) and len(host.records(MeetingMissed)) == 1


def test_a_robot_that_finds_nobody_in_time_costs_one_game(host):
    assert host.run_to(WHERE_ARE_WE).finish("ann") == both(Survey)
    assert len(host.records(MeetingMissed)) == 1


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
    ],
    ids=["from the hearer", "no answer", "no such game"],
)
def test_only_a_speakers_word_is_a_game_played(host, mail):
    host.run_to(WHERE_ARE_WE).encounter(*ROBOTS)
    host.step(mail)
    assert host.records(GamePlayed) == []


def test_a_go_to_game_teaches_no_word(host):
    assert [game.order.game for game in host.run_to(GO_TO + 1).records(GamePlayed)] == [1]


def test_further_exploration_waits_for_the_doors(host):
    host.step(doors_open=True)  # too soon to count
    host.run_to(FURTHER_EXPLORATION)
    assert host.director.wants_doors_open and host.step() == []
    assert host.step(doors_open=True) == both(Explore)
    assert host.records(DoorsOpened) == [DoorsOpened()]
    assert not Host(host.journal).director.wants_doors_open


def test_after_the_last_order_there_is_nothing_to_do(host):
    host.run_to(END, doors_open=True)
    assert host.director.task is None and host.finish(*ROBOTS) == []
    assert host.director.progress == (END, END)


@pytest.mark.parametrize("unfinished", range(END))
def test_a_rebuilt_director_gives_the_unfinished_task_again_under_a_new_number(host, unfinished):
    reborn = Host(host.run_to(unfinished, doors_open=True).journal)
    reborn.step(doors_open=True)
    before, again = host.orders["bob"], reborn.orders["bob"]
    assert type(again) is type(before) and again.number > before.number
    reborn.run_to(END, doors_open=True)
    counts = [len(reborn.records(kind)) for kind in (Surveyed, GamePlayed, GoToPlayed)]
    assert counts == [10, 1, 1]


def test_a_go_to_game_is_not_replayed_if_the_journal_ends_at_its_record(host):
    played = host.go_to()
    torn = host.journal[: host.journal.index(played) + 1]
    assert Host(torn).step() == both(Survey)


def test_an_interrupted_game_has_no_outcome_and_is_played_again_by_the_same_robots(host):
    first, out = host.run_to(GO_TO).orders["ann"], Output()
    host.director.interrupt(host.now, "restarted", out)
    assert out.records == [Interrupted("initial", host.now, first, "restarted")]
    assert host.step(("ann", Done(first.number)), ("bob", Done(first.number))) == both(Part)
    assert host.finish(*ROBOTS) == both(Play)
    again = host.orders["ann"]
    assert (again.game, again.speaker) == (first.game, first.speaker)
    assert host.records(GoToPlayed) == []


def test_a_skipped_stage_still_ends_with_its_survey(host):
    host.run_to(GO_TO).director.skip_stage()
    assert host.step() == Host(host.journal).step() == both(Survey)
    host.finish(*ROBOTS)
    assert host.director.stage == "generative" and host.records(GoToPlayed) == []


def test_an_errand_is_not_scored_and_the_experiment_then_carries_on(host):
    host.run_to(GO_TO).director.send_to("kuzo")
    assert host.step() == both(Errand) and host.orders["bob"].word == "kuzo"
    assert host.finish(*ROBOTS) == both(Part) and host.records(GoToPlayed) == []


def test_many_robots_pair_up_as_they_hear_each_other_and_play_at_once():
    host = Host(robots="abcd", games=GameCounts(where_are_we=2))
    host.step()
    assert host.finish(*"abcd") == [(robot, Mingle) for robot in "abcd"]
    assert host.encounter("d", "b") == [("b", Play), ("d", Play)]
    assert host.encounter("a", "c") == [("a", Play), ("c", Play)]
    host.speak("b")
    assert host.finish("b", "d") == [("b", Mingle), ("d", Mingle)]
    assert host.encounter("d", "b") == [("d", Play), ("b", Play)]  # d has spoken less
    assert [host.orders[robot].game for robot in "abcd"] == [2, 3, 2, 3]


def test_the_other_games_go_round_a_league_one_at_a_time():
    host = Host(robots="abcd", games=GameCounts(0, 2, 2), stages=("initial", "generative"))
    assert host.step() == [("a", Part), ("d", Part)]
    assert host.finish("a", "d") == [("a", Play), ("d", Play)]
    assert host.finish("a", "d") == [("b", Part), ("c", Part)]
    assert host.finish("b", "c") == [("b", Play), ("c", Play)]
    host.finish("b", "c")
    assert host.finish(*"abcd") == [("a", Play), ("d", Play)]


def test_newcomers_stand_still_until_their_turn():
    games = GameCounts(0, 0, 1, 0, 0, 0, 1)
    host = Host(robots="abcd", games=games, stages=("generative",), newcomers=2)
    assert host.step() == [("a", Play), ("b", Play)]
    assert host.finish("a", "b") == [("c", Explore)]
    assert host.finish("c") == [(robot, Mingle) for robot in "abc"]


def test_in_a_lesson_the_newcomer_is_the_hearer_and_the_founders_play_no_game_together():
    host = Host(robots="abc", stages=("generative",), newcomers=1)
    assert host.step() == [("c", Explore)]
    host.finish("c")
    assert host.encounter("a", "b") == []
    assert host.encounter("c", "b", exchanges=(6, 6)) == [("b", Play), ("c", Play)]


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
    assert (played.outcome, played.speaker, played.hearer) == (outcome, ann, bob)


def test_a_robot_that_reports_no_trip_of_this_game_has_not_found_the_place(host):
    played = host.go_to(ann=HEARS, bob=Trip(1, "kuzo", True, True, heard=True))
    assert (played.outcome, played.hearer.reason) == ("one_found", "no report")


@pytest.mark.parametrize(("word", "imagined"), [("kuzo", False), ("pize", True), ("", False)])
def test_a_word_that_no_where_are_we_game_used_is_imagined(host, word, imagined):
    host.run_to(FIRST_SURVEY)
    trip = Trip(2, word, began=True)
    assert Host(host.journal).go_to(ann=trip, bob=trip).imagined is imagined

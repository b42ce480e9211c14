import json

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.core import Envelope
from lingodroids.dialogue.onecommon.cores import AgentSeat, Referee
from lingodroids.dialogue.onecommon.corpus import parse_line
from lingodroids.dialogue.onecommon.messages import (
    PLAYERS,
    VOCABULARY,
    Deal,
    Join,
    Move,
    Prompt,
    Ready,
    Refusal,
)
from lingodroids.dialogue.onecommon.rules import Rules
from lingodroids.dialogue.onecommon.task import Scenario, generate, normalised
from lingodroids.dialogue.onecommon.transcripts import (
    Event,
    Transcript,
    corpus_lines,
    encode_transcripts,
    read_transcripts,
)
from lingodroids.errors import UserError
from lingodroids.host.talk import Room

SCENARIO = generate(np.random.default_rng(0), 5)
PAPER = Rules()


class Bench:
    """A referee that has dealt at 0 s, and whose players are the test."""

    def __init__(self, rules=PAPER, scenario=SCENARIO):
        self.referee = Referee(rules, 1)
        self.referee.queue.append((1, scenario))
        self.deals = self.referee.step(0, [Envelope(name, Join()) for name in PLAYERS]).mail
        self.game = self.referee.game
        self.first, self.second = self.game.speaker, 1 - self.game.speaker

    def at(self, now, agent=None, message=None):
        inbox = [Envelope(PLAYERS[agent], message)] if message else []
        mail = self.referee.step(now, inbox).mail
        return [(PLAYERS.index(each.peer), each.message) for each in mail]

    def position(self, agent, is_shared=True):
        wanted = min(SCENARIO.shared)
        return [(dot.id == wanted) == is_shared for dot in self.game.views[agent]].index(True)

    def select(self, now, agent, is_shared=True, text=None):
        return self.at(now, agent, Move(1, text, self.position(agent, is_shared)))


def test_a_deal_tells_nothing_of_the_ids_the_order_or_the_other_view():
    renamed = [msgspec.structs.replace(dot, id=f"{dot.id}x") for dot in SCENARIO.views[0]]
    disguised = Scenario(SCENARIO.uuid, (tuple(renamed[::-1]), SCENARIO.views[0]))
    mine, theirs = Bench().deals
    assert mine == Bench(scenario=disguised).deals[0]
    assert {(dot.x, dot.y) for dot in mine.message.view} == {(d.x, d.y) for d in renamed}
    assert mine.message.seed != theirs.message.seed


def test_the_reading_lasts_20_s_or_until_both_are_ready():
    bench = Bench()
    assert bench.at(19.9, bench.first, Move(1, "hi"))[0][1] == Refusal(1, "The game has not begun.")
    assert bench.at(20) == [(bench.first, Prompt(1, None, False, False))]
    bench = Bench()
    assert not bench.at(1, 0, Ready(1))
    assert bench.at(2, 1, Ready(1)) == [(bench.first, Prompt(1, None, False, False))]
    assert bench.game.ends_s == 362


@pytest.mark.parametrize(
    ("is_speaker", "text", "reason"),
    [(False, "hi", "turn"), (True, " \n\t", "empty"), (True, "x" * 501, "limit of 500")],
)
def test_a_refused_move_changes_nothing(is_speaker, text, reason):
    bench = Bench()
    bench.at(100)
    agent = bench.first if is_speaker else bench.second
    [(addressee, refusal)] = bench.select(100, agent, text=text)
    assert addressee == agent
    assert reason in refusal.reason
    assert not bench.game.transcript.events
    assert bench.at(101, bench.first, Move(1, "x" * 500))[0][1].heard == "x" * 500


def test_no_selection_counts_in_the_first_minute():
    bench = Bench()
    bench.select(30, 0)
    bench.select(31, 1)
    bench.at(79.9)
    assert bench.game.transcript.selected == (None, None)
    assert [verdict.won for _, verdict in bench.at(80)] == [True, True]
    assert [event.time for event in bench.game.transcript.events] == [80, 80]


@pytest.mark.parametrize("ends_right", [True, False])
def test_the_last_selection_counts_and_the_last_words_are_heard(ends_right):
    bench = Bench()
    bench.select(90, bench.first, not ends_right, "this one")
    mail = bench.select(91, bench.second, text="no, that one")
    assert mail == [(bench.first, Prompt(1, "no, that one", True, True))]
    bench.select(92, bench.first, ends_right)
    assert (bench.game.transcript.ending, bench.game.transcript.won) == ("selected", ends_right)


def test_a_game_with_no_selection_is_lost_after_six_minutes():
    bench = Bench()
    bench.at(20)
    assert [prompt.is_last for _, prompt in bench.at(365)] == [True, True]
    assert "Select" in bench.at(366, bench.first, Move(1, "wait"))[0][1].reason
    assert not bench.at(379.9)
    assert "over" in bench.select(380, 0)[-1][1].reason
    assert (bench.game.transcript.ending, bench.game.transcript.won) == ("time limit", False)


MOVES = st.builds(Move, st.integers(1, 2), st.none() | st.text(max_size=4), st.none() | st.just(3))


@given(st.lists(st.tuples(st.floats(0, 40), st.integers(0, 1), MOVES | st.just(Ready(1)))))
def test_no_play_breaks_the_rules(script):
    bench, now = Bench(Rules(max_turns=3, max_characters=3)), 0
    for wait_s, agent, message in script:
        bench.at(now := now + wait_s, agent, message)
    game = bench.game
    turns = game.transcript.turns
    assert [turn.agent for turn in turns] == [bench.first, bench.second, bench.first][: len(turns)]
    assert all(1 <= len(turn.data) <= 3 and turn.time < game.ends_s for turn in turns)
    selections = [event for event in game.transcript.events if event.action == "select"]
    assert all(event.time >= game.selecting_s for event in selections)
    bench.at(now + 380)
    assert game.transcript.ending


class Counter:
    """Its choice is the number of utterances so far, and it is settled at the given numbers."""

    def __init__(self, settled_at):
        self.choice, self._settled_at = 0, settled_at

    @property
    def settled(self):
        return self.choice in self._settled_at

    def hear(self, text):
        self.choice += 1

    def speak(self):
        self.choice += 1
        return "and"


@pytest.mark.parametrize(
    ("opener", "answerer", "ending", "utterances"),
    [
        ({1}, {1}, "selected", 1),  # nobody speaks once both are settled
        ({1}, {2}, "selected", 2),
        (range(7), {5}, "selected", 5),  # a settled player answers
        ({1}, {5}, "selected", 5),  # and one that has selected keeps that up to date
        ((), (), "turn limit", 6),
    ],
)
def test_agents_select_their_latest_choice(opener, answerer, ending, utterances):
    referee, first = Referee(Rules(max_turns=6), 1), Bench().first
    referee.queue.append((1, SCENARIO))
    seats = [
        AgentSeat(PLAYERS[first], lambda *_: Counter(opener)),
        AgentSeat(PLAYERS[1 - first], lambda *_: Counter(answerer)),
    ]
    Room([referee, *seats], VOCABULARY, {}).run(until=lambda: not referee.is_busy)
    transcript = referee.game.transcript
    assert (transcript.ending, len(transcript.turns)) == (ending, utterances)
    assert transcript.selected == tuple(view[utterances].id for view in referee.game.views)


def test_an_agent_is_given_its_view_as_the_corpus_has_it():
    given_views, deal = [], Bench().deals[1].message
    seat = AgentSeat(PLAYERS[1], lambda view, _: given_views.append(view))
    seat.step(
        0, [Envelope("host", msgspec.msgpack.decode(msgspec.msgpack.encode(deal), type=Deal))]
    )
    assert sorted(given_views[0].tolist()) == sorted(normalised(SCENARIO.views[1]).tolist())


def transcript_of(texts):
    events = [Event(at % 2, "message", text, at + 0.25) for at, text in enumerate(texts)]
    events.append(Event(1, "select", SCENARIO.views[1][4].id, 1.7e9))
    return Transcript("C_1", SCENARIO, ("human", "lingodroids"), tuple(events), "abandoned")


@given(st.lists(st.text(min_size=1) | st.just("YOU: <eos> </dialogue>\n"), max_size=4))
def test_any_text_survives_both_formats(tmp_path_factory, texts):
    transcript, path = transcript_of(texts), tmp_path_factory.getbasetemp() / "any.json"
    path.write_bytes(encode_transcripts([transcript] * 2))
    assert read_transcripts(path) == [transcript] * 2
    [line] = map(parse_line, "".join(corpus_lines(transcript)).splitlines())
    assert [turn.mine for turn in line.turns] == [at % 2 == 1 for at in range(len(texts))]
    assert line.selected == 4
    assert (line.view == normalised(SCENARIO.views[1])).all()


def test_an_upstream_transcript_is_written_again_as_it_was(shared, tmp_path):
    path = shared / "onecommon" / "transcript_format_sample.json"
    [theirs], [transcript] = json.loads(path.read_text()), read_transcripts(path)
    assert (len(transcript.turns), transcript.selected, transcript.won) == (7, ("43", "43"), True)
    [ours] = json.loads(encode_transcripts([transcript]))
    del ours["outcome"]["ending"], ours["scenario"]["shared"]
    theirs["events"] = [event | {"start_time": None} for event in theirs["events"]]
    assert ours == theirs


def test_other_actions_are_skipped_and_damage_is_explained(tmp_path):
    path, transcript = tmp_path / "games.json", transcript_of(["hi"])
    [game] = json.loads(encode_transcripts([transcript]))
    game["events"].append({"agent": 0, "action": "leave", "data": None})
    path.write_text(json.dumps([game]))
    assert read_transcripts(path) == [transcript]
    for damaged in ("[{", json.dumps([game | {"scenario": 3}])):
        path.write_text(damaged)
        with pytest.raises(UserError, match="not a list of transcripts"):
            read_transcripts(path)

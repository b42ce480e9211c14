import numpy as np
import pytest

from lingodroids.dialogue.onecommon.answers import answer_in
from lingodroids.dialogue.onecommon.belief import Belief
from lingodroids.dialogue.onecommon.phrases import Wording
from lingodroids.dialogue.onecommon.player import Player
from lingodroids.dialogue.onecommon.task import generate, normalised
from lingodroids.dialogue.onecommon.topic import Topic
from lingodroids.dialogue.onecommon.words import tokenise

VIEW = np.array(
    [
        [0.0, -0.2, 1.0, -0.9],
        [-0.25, -0.2, -0.67, 0.6],
        [0.05, 0.2, 0.0, 0.0],
        [0.3, 0.6, -0.33, 0.9],
        [0.8, 0.0, 0.33, 0.1],
        [-0.7, 0.5, 0.67, 0.4],
        [0.5, -0.7, -0.33, -0.2],
    ],
    np.float32,
)


@pytest.fixture(scope="module")
def scenarios():
    rng = np.random.default_rng(5)
    return [generate(rng, shared) for shared in (4, 5, 6) * 7]


@pytest.fixture
def player(reader):
    return Player(reader, VIEW, np.random.default_rng(0))


def test_two_players_agree_in_few_plain_words(reader, scenarios):
    won, turns = 0, []
    for seed, scenario in enumerate(scenarios):
        rng = np.random.default_rng(seed)
        players = speaker, hearer = [Player(reader, normalised(v), rng) for v in scenario.views]
        for _ in range(30):
            if not (speaker.settled and hearer.settled):
                turns.append(speaker.speak())
                hearer.hear(turns[-1])
                speaker, hearer = hearer, speaker
        won += len({v[p.choice].id for v, p in zip(scenario.views, players, strict=True)}) == 1
    tokens = tokenise(" ".join(turns))
    assert won >= len(scenarios) - 2
    assert len(turns) <= 10 * len(scenarios) and len(tokens) <= 25 * len(turns)
    assert set(tokens) <= set(reader.vocabulary.words)
    assert not any(map(str.isdigit, "".join(tokens)))


def test_it_follows_a_shouted_description_with_typos(player):
    player.hear("I HAVE A BIG BLAKC DOT WITH A SMAL LIGHT ONE TO ITS LEFT")
    assert not player.settled
    assert "very large black dot" in player.speak()
    player.hear("Yes! Let's click the little light one.")
    assert (player.settled, player.choice) == (True, 1)


def test_it_denies_what_it_cannot_see_and_offers_its_own(player):
    player.hear("do you see three tiny black dots in a tight line?")
    assert player.speak().startswith("no. ")
    assert not player.settled


@pytest.mark.parametrize(("side", "answer"), [("left", "yes"), ("right", "no")])
def test_it_answers_a_question_about_its_own_dots(player, side, answer):
    assert "small light grey dot with a very large black dot" in player.speak()
    player.hear(f"is the light one on the {side}?")
    assert player.speak().startswith(f"{answer}. mine is a small light grey dot")


@pytest.fixture
def among_lookalikes(reader):
    """It has heard a sweeping description, of which only the first two dots are in its view."""
    view = [
        [-0.06, -0.99, 0.67, -0.2],
        [-0.15, -0.83, -0.33, 0.77],
        [-0.43, -0.72, -0.67, 0.41],
        [0.54, 0.26, 0.0, 0.84],
        [0.24, 0.39, 1.0, 0.55],
        [0.24, 0.7, -0.67, 0.85],
        [-0.36, 0.78, -0.33, -0.39],
    ]
    player = Player(reader, np.array(view, np.float32), np.random.default_rng(0))
    player.hear(
        "Everything is washed out here except ONE large darker dot. It has a little light one "
        "just beneath it and two light ones in a line to its right."
    )
    return player


def test_a_maybe_about_many_dots_leads_to_a_question(among_lookalikes):
    reply = among_lookalikes.speak()
    assert reply.startswith("hmm. maybe. ") and reply.endswith("?")


@pytest.mark.parametrize("assent", ["ok fine", "sure", "Done!"])
def test_a_bare_assent_leaves_its_proposal_as_it_is(among_lookalikes, monkeypatch, assent):
    player = among_lookalikes
    monkeypatch.setattr(Topic, "is_ripe", lambda *_: True)
    player.speak()
    player.hear("top? i only have one of those. does yours have a small pale dot right under it?")
    assert player.speak().startswith(("let's", "hmm. maybe. let's", "yes. let's"))
    proposed = player.choice
    player.hear(assent)
    assert (player.settled, player.choice) == (True, proposed)


def test_twins_are_named_by_their_places():
    twins = VIEW.copy()
    twins[2, 2:] = twins[1, 2:]
    wording = Wording(twins, np.random.default_rng(0))
    names = {wording.name(1, [0, 1, 2]) for _ in range(20)}
    assert names == {"the small light grey dot on the left", "the top small light grey dot"}


def test_it_does_not_settle_on_nothing(player):
    for text in "", "   ", "ok", "\N{PILE OF POO}", "blah " * 5000:
        player.hear(text)
        assert not player.settled
        assert " dot " in player.speak()


@pytest.mark.parametrize(
    "reply", ["Yes", "yeah, and more", "yep", "i see it", "correct", "it does!"]
)
def test_the_reader_hears_a_yes(reader, reply):
    assert answer_in(reader, tokenise(reply)) == "yes"


@pytest.mark.parametrize(
    "reply", ["No.", "nope", "i don't see that", "i dont", "sorry, i dont", "no i have a dark one"]
)
def test_the_reader_hears_a_no(reader, reply):
    assert answer_in(reader, tokenise(reply)) == "no"


def test_the_belief_begins_calibrated(scenarios):
    views = [(each, view) for each in scenarios for view in each.views]
    chances = np.concatenate([Belief(normalised(view)).shared for _, view in views])
    truths = np.array([dot.id in each.shared for each, view in views for dot in view])
    for half in np.array_split(chances.argsort(), 2):
        assert truths[half].mean() == pytest.approx(chances[half].mean(), abs=0.1)


def test_a_no_on_one_side_moves_the_partner_to_the_other():
    belief = Belief(VIEW)
    before = belief.shared
    belief.learn([4], agreed=False)
    assert belief.shared[4] < before[4] and belief.shared[6] < before[6]
    assert belief.shared[5] > before[5]


def test_wording_knows_that_y_grows_downwards():
    wording = Wording(VIEW, np.random.default_rng(0))
    assert "a small light grey dot very close, directly to the left" in wording.description(0, 1)
    assert "directly below" in wording.question(0, 2)
    assert "near the top right of my view" in wording.account(6, 0)

import math

import pytest

from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Request, Response, Trip
from lingodroids.host.agenda import Stage
from lingodroids.host.journal import DoorsOpened, GamePlayed, GoToPlayed, OrderFinished, Surveyed
from lingodroids.host.results import Results
from lingodroids.messages import Game, Play, Snapshot, WordKind, WordUse

CORRIDOR = [(x, 0.0) for x in (0.0, 2.0, 4.0, 6.0, 8.0)] + [(8.0, 2.0)]


@pytest.fixture
def journal():
    """A small run, whose results can be worked out by hand."""
    return _journal("ann", "bob", "kuzo")


@pytest.fixture
def journal_with_names():
    return _journal


@pytest.fixture
def fold():
    def fold(records, robots=("ann", "bob")):
        results = Results(robots, LanguageSettings())
        for record in records:
            results.add(record)
        return results

    return fold


def _journal(ann, bob, kuzo):
    def order(game, kind):
        return Play(game, 60.0, game, kind, *((ann, bob) if game % 2 else (bob, ann)), 0.0)

    def said(stage, game, kind, request, word, invented=True):
        response = Response(Request(game, kind, request), word, invented)
        return GamePlayed(stage, 10.0 * game + 1 / 3, order(game, kind), response)

    def went(stage, game, word, speaker, hearer):
        trips = (Trip(game, word, **fields) for fields in (speaker, hearer))
        play = order(game, Game.GO_TO)
        return GoToPlayed(stage, 10.0 * game, 10.0 * game + 5, play, word == "reya", *trips)

    def surveys(stage, generative):
        # Bob's frame is a quarter turn from Ann's, and his later words differ a little from hers.
        for robot, own, reya, duka, hiza in (
            (ann, lambda x, y: (x, y), (4.0, 10.0), 8.0, 175),
            (bob, lambda x, y: (10 - y, 20 + x), (4.0, 11.5), 8.5, -175),
        ):
            meetings = {1: own(0.0, 0.0), 2: own(8.0, 0.0), 3: own(8.0, 2.0)}
            named = zip((kuzo, "pize", "pize"), meetings.values(), strict=True)
            uses = {WordKind.TOPONYM: [WordUse(*use) for use in named]}
            if generative:
                uses[WordKind.TOPONYM].append(WordUse("reya", own(*reya)))
                uses[WordKind.DISTANCE] = [WordUse("duka", (duka,))]
                uses[WordKind.DIRECTION] = [WordUse("hiza", (math.radians(hiza),))]
            points, links = [own(*point) for point in CORRIDOR], [(i, i + 1) for i in range(5)]
            yield Surveyed(stage, robot, Snapshot(0, points, [0.0] * 6, links, uses, meetings))

    heard = {"began": True, "found": True, "miss_m": 0.1, "heard": True, "range_m": 1.25}
    deaf = {"began": True, "found": True, "miss_m": 0.2, "reason": "no beep"}
    lost = {"began": True, "miss_m": 3.0, "reason": "out of time"}
    routeless = {"began": False, "reason": "no route"}
    return [
        said(Stage.EXPLORATION, 1, Game.WHERE_ARE_WE, (), kuzo),
        said(Stage.EXPLORATION, 2, Game.WHERE_ARE_WE, (), "pize"),
        said(Stage.EXPLORATION, 3, Game.WHERE_ARE_WE, (), "pize", invented=False),
        OrderFinished(3, {}),
        *surveys(Stage.EXPLORATION, generative=False),
        went(Stage.INITIAL, 4, kuzo, heard, heard),
        went(Stage.INITIAL, 5, kuzo, heard, deaf),
        went(Stage.INITIAL, 6, "pize", deaf, lost),
        OrderFinished(6, {ann: "out of time"}),
        said(Stage.GENERATIVE, 7, Game.HOW_FAR, (kuzo, "pize"), "duka"),
        said(Stage.GENERATIVE, 8, Game.WHAT_DIRECTION, (kuzo, "pize", kuzo), "hiza"),
        said(Stage.GENERATIVE, 9, Game.WHERE_IS_THERE, (kuzo, "pize", "duka", "hiza"), "reya"),
        *surveys(Stage.GENERATIVE, generative=True),
        DoorsOpened(),
        *surveys(Stage.FURTHER_EXPLORATION, generative=True),
        went(Stage.FINAL, 10, "reya", heard, heard),
        went(Stage.FINAL, 11, "reya", deaf, deaf),
        went(Stage.FINAL, 12, "reya", {"began": False}, routeless),
        went(Stage.FINAL, 13, "pize", lost, lost),
    ]

"""The published results: Schulz et al. (2011), section V. Each comes from one run."""

from lingodroids.games.coherence import Coherence
from lingodroids.host.journal import Outcome

MET = "met"  # its text does not say whether one robot heard or both

GO_TO: dict[str, dict[str, int]] = {
    "initial": {MET: 38, Outcome.BOTH_FOUND_NOT_MET: 1, Outcome.ONE_FOUND: 11},
    "final_imagined": {
        MET: 16,
        Outcome.BOTH_FOUND_NOT_MET: 6,
        Outcome.ONE_FOUND: 7,
        Outcome.NEITHER_FOUND: 2,
    },
}

CHANCE = {"initial": 0.092}  # the hearing circle's share of the room, as if it had no walls

COHERENCE = {
    "toponyms": Coherence(words=5, production=0.874, comprehension=0.65, bits=None),
    "distances": Coherence(words=4, production=0.732, comprehension=0.375, bits=None),
    "directions": Coherence(words=5, production=0.897, comprehension=10.0, bits=None),
    "all_toponyms": Coherence(words=30, production=0.372, comprehension=3.26, bits=None),
}

"""The task: two views of one field of dots, how they are generated, stored and drawn."""

import string
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from lingodroids.errors import UserError
from lingodroids.settings import read_text

DOTS = 7
SHARED = (4, 5, 6)

# The authors' geometry, in pixels. y grows downwards, and a size is a radius.
CANVAS = 430
CENTRE = 215
RADIUS = 200
WORLD = 6 * RADIUS
WORLD_DOTS = DOTS * WORLD**2 / (np.pi * RADIUS**2)
MIN_GAP = 32
SIZES = (7, 13)
GREYS = (53, 203)
MIDDLES = np.array([CENTRE, CENTRE, np.mean(SIZES), np.mean(GREYS)])
SPANS = np.array([RADIUS, RADIUS, np.ptp(SIZES) / 2, np.ptp(GREYS) / 2])

WORLDS_AT_ONCE = 400  # about one of them fits
MAX_SCENARIO_BYTES = 50_000_000


class Dot(msgspec.Struct, frozen=True):
    id: str
    x: int
    y: int
    size: int
    grey: int  # lower is darker


View = tuple[Dot, ...]


class Scenario(msgspec.Struct, frozen=True):
    uuid: str
    views: tuple[View, View]

    @property
    def shared(self) -> set[str]:
        return {dot.id for dot in self.views[0]} & {dot.id for dot in self.views[1]}


def normalised(view: View) -> NDArray[np.float32]:
    """A row for each dot: x, y, size and colour from -1 to 1, as in the corpus."""
    pixels = np.array([(dot.x, dot.y, dot.size, dot.grey) for dot in view])
    return np.asarray((pixels - MIDDLES) / SPANS, np.float32)


def svg(view: View) -> str:
    """A view as the corpus's players saw it. After the outline come the dots, in their order."""
    dots = "".join(
        f'<circle cx="{dot.x}" cy="{dot.y}" r="{dot.size}" fill="{_colour(dot.grey)}"/>'
        for dot in view
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{CANVAS}" height="{CANVAS}" '
        f'viewBox="0 0 {CANVAS} {CANVAS}"><circle cx="{CENTRE}" cy="{CENTRE}" r="{RADIUS + 5}" '
        f'fill="none" stroke="black" stroke-width="2" stroke-dasharray="3,3"/>{dots}</svg>'
    )


def generate(rng: np.random.Generator, shared: int) -> Scenario:
    """Draw whole worlds until both players see 7 dots, of which `shared` are the same."""
    if shared not in SHARED:
        raise UserError(f"Players cannot share {shared} dots. Choose 4, 5 or 6.")
    fitting = np.empty(0, int)
    while not len(fitting):
        worlds = _scatter(rng)
        turns = np.exp(2j * np.pi * rng.random(WORLDS_AT_ONCE))
        offsets = 2 * RADIUS * np.sqrt(rng.random(WORLDS_AT_ONCE)) * turns
        seen = np.abs([worlds, worlds - offsets]) < RADIUS  # (player, dot, world)
        full = (seen.sum(axis=1) == DOTS).all(axis=0)
        fitting = np.flatnonzero(full & (seen.all(axis=0).sum(axis=0) == shared))
    world = fitting[0]
    places = worlds[:, world]
    sizes, greys = (np.rint(rng.uniform(*each, len(places))).astype(int) for each in (SIZES, GREYS))

    def view(player: int, centre: complex) -> View:
        at = places - centre + complex(CENTRE, CENTRE)
        return tuple(
            Dot(str(n), round(at[n].real), round(at[n].imag), int(sizes[n]), int(greys[n]))
            for n in np.flatnonzero(seen[player, :, world])
        )

    uuid = "S_" + "".join(rng.choice(list(string.ascii_letters + string.digits), 16))
    return Scenario(uuid, (view(0, 0), view(1, complex(offsets[world]))))


def _scatter(rng: np.random.Generator) -> NDArray[np.complex64]:
    """Places as x + iy, by dot and world. A dot too near an earlier one is drawn again."""
    counts = (WORLD_DOTS + rng.random(WORLDS_AT_ONCE)).astype(int)
    worlds = np.full((counts.max(), WORLDS_AT_ONCE), np.inf, np.complex64)
    for dot, places in enumerate(worlds):
        waiting = np.flatnonzero(dot < counts)
        while len(waiting):
            places[waiting] = rng.uniform(-WORLD / 2, WORLD / 2, 2 * len(waiting)).view(complex)
            gaps = np.abs(worlds[:dot].take(waiting, axis=1) - places[waiting])
            waiting = waiting[(gaps < MIN_GAP).any(axis=0)]
    return worlds


_Pixel = Annotated[int, msgspec.Meta(ge=CENTRE - RADIUS, le=CENTRE + RADIUS)]


class _UpstreamDot(msgspec.Struct):
    id: str
    x: _Pixel
    y: _Pixel
    size: Annotated[int, msgspec.Meta(ge=SIZES[0], le=SIZES[1])]
    color: Annotated[str, msgspec.Meta(pattern=r"^rgb\(([0-9]{1,3}), ?\1, ?\1\)$")]

    def dot(self) -> Dot:
        return Dot(self.id, self.x, self.y, self.size, int(self.color[4:].split(",")[0]))


_UpstreamView = Annotated[list[_UpstreamDot], msgspec.Meta(min_length=DOTS, max_length=DOTS)]


class _UpstreamScenario(msgspec.Struct):
    uuid: str
    kbs: tuple[_UpstreamView, _UpstreamView]


def to_upstream(scenario: Scenario) -> dict[str, Any]:
    """A scenario as the authors' JSON files have it."""
    kbs = [
        [
            {"id": dot.id, "x": dot.x, "y": dot.y, "size": dot.size, "color": _colour(dot.grey)}
            for dot in view
        ]
        for view in scenario.views
    ]
    return {"uuid": scenario.uuid, "shared": len(scenario.shared), "kbs": kbs}


def from_upstream(record: object) -> Scenario:
    """The inverse of `to_upstream`. A faulty record raises ValueError."""
    stored = msgspec.convert(record, _UpstreamScenario, strict=False)
    first, second = (tuple(each.dot() for each in view) for view in stored.kbs)
    scenario = Scenario(stored.uuid, (first, second))
    if any(len({dot.id for dot in view}) < DOTS for view in scenario.views):
        raise ValueError("Two dots of one view have the same id")
    if any(not GREYS[0] <= dot.grey <= GREYS[1] for dot in first + second):
        raise ValueError(f"A grey is outside {GREYS[0]} to {GREYS[1]}")
    if not scenario.shared:
        raise ValueError("No dot's id is in both views")
    return scenario


def read_scenarios(path: Path) -> list[Scenario]:
    try:
        records = msgspec.json.decode(read_text(path, MAX_SCENARIO_BYTES), type=list)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(
            f"{path} is not a JSON list of scenarios: {error}. "
            "`lingodroids onecommon scenarios` writes one."
        ) from error
    scenarios = []
    for number, record in enumerate(records, 1):
        try:
            scenarios.append(from_upstream(record))
        except ValueError as error:
            raise UserError(f"{path}, scenario {number}: {error}. Correct it there.") from error
    if not scenarios:
        raise UserError(f"{path} has no scenarios. `lingodroids onecommon scenarios` writes some.")
    return scenarios


def encode_scenarios(scenarios: Sequence[Scenario]) -> bytes:
    return msgspec.json.encode([to_upstream(each) for each in scenarios]) + b"\n"


def _colour(grey: int) -> str:
    return f"rgb({grey},{grey},{grey})"

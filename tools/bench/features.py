"""What is timed. Each function makes an input of some size in a folder, and gives the command."""

import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lingodroids.tools.bench.cost import Cost, run
from lingodroids.tools.bench.rig import ROBOT, until_ready
from lingodroids.tools.bench.warehouse import write_laser_log, write_panoramas

OUT = "out"  # where every timed command writes
GROWTH = 10
DESK_M, PITCH_M = 0.8, 2.2
GAMES_FLOOR_M2 = 36
GENERATIVE_GAMES = "how_far", "what_direction", "where_is_there"
TEN_GAMES = {"where_are_we": 2, "initial_go_to": 1, "final_go_to": 1}
TEN_GAMES |= dict.fromkeys(GENERATIVE_GAMES, 2)
DIGITS_A_MINUTE = 30

Words = list[object]


class Feature(NamedTuple):
    prepare: Callable[[Path, int], Words]
    size: int = 0  # of the small input, if it takes one
    unit: str = ""
    time: Callable[[Path, Words], Cost] = run

    @property
    def sizes(self) -> list[int]:
        return [self.size, GROWTH * self.size] if self.size else [0]


def _help(folder: Path, size: int) -> Words:
    return ["--help"]


def _robot(folder: Path, size: int) -> Words:
    return ["robot", ROBOT, "--out", OUT]


def _games(folder: Path, games: int) -> Words:
    counts = "".join(f"{kind} = {count * games // 10}\n" for kind, count in TEN_GAMES.items())
    settings = f'world = "{_hall(folder, GAMES_FLOOR_M2)}"\nexperiment.exploring_limit_s = 30\n'
    (folder / "games.toml").write_text(f"{settings}[experiment.games]\n{counts}")
    return ["sim", "--settings=games.toml", "--out", OUT]


def _words(folder: Path, games: int) -> Words:
    """The games of distances, directions and imagined places, each of which reads the lexicons."""
    counts = "".join(f"{kind} = {games // 3}\n" for kind in GENERATIVE_GAMES)
    stages = 'experiment.stages = ["exploration", "initial", "generative"]'
    (folder / "words.toml").write_text(
        f"robot.record = false\n{stages}\n[experiment.games]\n{counts}"
    )
    earlier = "--from", _recorded(folder, 100), "--stage=generative"
    return ["sim", *earlier, "--settings=words.toml", "--out", OUT]


def _floor(folder: Path, area: int) -> Words:
    (folder / "floor.toml").write_text(_exploring(_hall(folder, area), seconds=200))
    return ["sim", "--settings=floor.toml", "--out", OUT]


def _experiment(folder: Path, games: int) -> Words:
    return ["sim", *["--quick"] * (games == EXPERIMENT.size), "--out", OUT]


def _study(folder: Path, runs: int) -> Words:
    settings = _exploring(_hall(folder, GAMES_FLOOR_M2), seconds=10)
    (folder / "study.toml").write_text(f"seeds = {[*range(runs)]}\n[settings]\n{settings}")
    return ["study", "study.toml", "--out", OUT]


def _report(folder: Path, games: int) -> Words:
    return ["report", _recorded(folder, games), "--out", OUT]


def _export(folder: Path, games: int) -> Words:
    return ["export", _recorded(folder, games), "--out", OUT]


def _replay(folder: Path, games: int) -> Words:
    return ["replay", _recorded(folder, games), "--out", OUT]


def _map_laser(folder: Path, scans: int) -> Words:
    write_laser_log(folder / "laser.log", scans)
    return ["map", "laser.log", "--out", OUT]


def _map_camera(folder: Path, frames: int) -> Words:
    write_panoramas(images := folder / f"{frames} panoramas", frames)
    return ["map", images, "--out", OUT]


def _encode(folder: Path, minutes: int, file: str = f"{OUT}/digits.wav") -> Words:
    (folder / OUT).mkdir(exist_ok=True)
    digits = itertools.islice(itertools.cycle("0123456789ABCD*#"), DIGITS_A_MINUTE * minutes)
    return ["dtmf", "encode", "".join(digits), file, "--gap-ms", 60_000 // DIGITS_A_MINUTE - 100]


def _decode(folder: Path, minutes: int) -> Words:
    run(folder, [*_encode(folder, minutes, "digits.wav"), "--force"])
    return ["dtmf", "decode", "digits.wav"]


def _dyad_train(folder: Path, epochs: int) -> Words:
    return ["dyad", "train", "--epochs", epochs, "--out", OUT]


def _dyad_play(folder: Path, episodes: int) -> Words:
    return ["dyad", "play", "--episodes", episodes, "--out", OUT]


def _selfplay(folder: Path, games: int, out: str = OUT) -> Words:
    scenarios = folder / f"{games} scenarios.json"
    if not scenarios.exists():
        run(folder, ["onecommon", "scenarios", "--count", games, scenarios])
    return ["onecommon", "selfplay", scenarios, "--out", out]


def _predict(folder: Path, dialogues: int) -> Words:
    """The lines of one game are read over and over, as playing more would take long."""
    played = folder / "played"
    if not played.exists():
        run(folder, _selfplay(folder, 1, played.name))
    lines = itertools.cycle((played / "lines.txt").read_bytes().splitlines(keepends=True))
    (folder / "lines.txt").write_bytes(b"".join(itertools.islice(lines, dialogues)))
    return ["onecommon", "predict", "lines.txt"]


def _hall(folder: Path, area: int) -> str:
    """A square room full of desks, with as many faces to the square metre as the office has."""
    side, name = math.sqrt(area), f"hall of {area}.toml"
    outline = [[0, 0], [side, 0], [side, side], [0, side], [0, 0]]
    rows = [PITCH_M * (row + 1) - DESK_M for row in range(int((side + DESK_M) / PITCH_M - 0.6))]
    desks = "".join(
        f"[[furniture]]\ncorners = {[[x, y], [x + DESK_M, y + DESK_M]]}\n"
        for x, y in itertools.product(rows, repeat=2)
    )
    (folder / name).write_text(f'[[walls]]\npath = {outline}\ntexture = "posters"\n{desks}')
    return name


def _exploring(world: str, seconds: int) -> str:
    return (
        f'world = "{world}"\n'
        'experiment.stages = ["exploration"]\n'
        f"experiment.exploring_limit_s = {seconds}\n"
        "experiment.go_to_limit_s = 1\n"  # for going home
        "experiment.games.where_are_we = 0\n"
    )


def _recorded(folder: Path, games: int) -> Path:
    recorded = folder / f"{games} games"
    if not recorded.exists():
        run(folder, [*_games(folder, games)[:-1], recorded, "--record"])
    return recorded


EXPERIMENT = Feature(_experiment, 50, "games")
FEATURES = {
    "help": Feature(_help),
    "robot": Feature(_robot, time=until_ready),
    "sim-games": Feature(_games, 10, "games"),
    "sim-words": Feature(_words, 300, "games"),
    "sim-floor": Feature(_floor, 100, "m²"),
    "study": Feature(_study, 1, "runs"),
    "report": Feature(_report, 10, "games"),
    "export": Feature(_export, 10, "games"),
    "replay": Feature(_replay, 10, "games"),
    "map-laser": Feature(_map_laser, 200, "scans"),
    "map-camera": Feature(_map_camera, 200, "frames"),
    "dtmf-encode": Feature(_encode, 10, "minutes"),
    "dtmf-decode": Feature(_decode, 10, "minutes"),
    "dyad-train": Feature(_dyad_train, 20, "epochs"),
    "dyad-play": Feature(_dyad_play, 5, "episodes"),
    "onecommon-selfplay": Feature(_selfplay, 1, "games"),
    "onecommon-predict": Feature(_predict, 100, "dialogues"),
    "experiment": EXPERIMENT,
}

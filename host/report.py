"""report.html: one page that holds all of its pictures, and needs no network or script."""

import base64
import io
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

from lingodroids.games.messages import GRAMMAR
from lingodroids.host import paper
from lingodroids.host.agenda import Stage
from lingodroids.host.journal import GamePlayed, GoToPlayed
from lingodroids.host.results import Results
from lingodroids.host.scene import Backdrop, Scene
from lingodroids.host.summary import ASSESSMENTS, Summary, Tally, comparison, tally
from lingodroids.messages import Game

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DOTS_PER_INCH = 200  # sharp on a dense screen
GAMES_QUOTED = 4  # of each kind


def write_report(
    path: Path, results: Results, summary: Summary, caption: str, backdrop: Backdrop | None
) -> None:
    scene = Scene(results, backdrop)
    # A run cut short shows its imagined places on the latest maps that it has.
    last_stage = Stage.FURTHER_EXPLORATION
    if not results.is_surveyed(last_stage):
        last_stage = Stage.GENERATIVE
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        caption=caption,
        results=results,
        summary=summary,
        paper=paper,
        assessments=ASSESSMENTS,
        grammar=GRAMMAR,
        comparison=comparison(summary),
        colours=scene.colours,
        has_plan=backdrop is not None,
        last_stage=last_stage,
        pictures=_pictures(scene, last_stage),
        initial_by_word=_initial_by_word(results),
        conversation=_conversation(results),
        problems=Counter((each.robot, each.problem) for each in summary.problems),
    )
    path.write_text(page, encoding="utf-8")


def _pictures(scene: Scene, last_stage: Stage) -> dict[str, dict[str, str]]:
    """By subject, then by robot: a picture for each, so that a narrow screen can stack them."""
    from lingodroids.host import figures  # matplotlib is slow to import

    robots, first, generative = scene.results.robots, Stage.EXPLORATION, Stage.GENERATIVE

    def toponyms(scene: Scene, robot: str, stage: Stage) -> "Figure":
        return figures.toponym_figure(scene, [robot], stage)

    subjects = {
        "plan": (figures.floor_plan_figure, robots[:1], first),
        "toponyms": (toponyms, robots, first),
        "distances": (figures.distance_figure, robots, generative),
        "directions": (figures.direction_figure, robots, generative),
        "all_toponyms": (toponyms, robots, last_stage),
    }
    return {
        subject: {robot: _data_url(draw(scene, robot, stage)) for robot in cast}
        for subject, (draw, cast, stage) in subjects.items()
        if scene.results.is_surveyed(stage)
    }


def _data_url(figure: "Figure") -> str:
    image = io.BytesIO()
    # Unlike SVG and PNG, WebP stays small however many links a map has.
    figure.savefig(image, format="webp", dpi=DOTS_PER_INCH, pil_kwargs={"quality": 88, "method": 2})
    return "data:image/webp;base64," + base64.b64encode(image.getvalue()).decode()


def _initial_by_word(results: Results) -> dict[str, Tally]:
    games = [game for game in results.go_tos if game.stage is Stage.INITIAL]
    words = Counter(game.speaker.word for game in games)
    return {
        word: tally([game for game in games if game.speaker.word == word])
        for word, _ in words.most_common()
    }


def _conversation(results: Results) -> dict[Game, list[GamePlayed | GoToPlayed]]:
    played: list[GamePlayed | GoToPlayed] = [*results.games, *results.go_tos]
    return {kind: [g for g in played if g.order.kind is kind][:GAMES_QUOTED] for kind in Game}

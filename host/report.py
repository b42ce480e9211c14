"""report.html: one page that holds all of its pictures, and needs no network or script."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lingodroids.host import paper
from lingodroids.host.agenda import Stage
from lingodroids.host.journal import GamePlayed, GoToPlayed
from lingodroids.host.measures import COUNT, SHARE, Rate, comparison, show
from lingodroids.host.pages import data_url, save_for_print, write_page
from lingodroids.host.results import Results
from lingodroids.host.scene import Backdrop, Scene
from lingodroids.host.summary import ASSESSMENTS, Summary, Tally, tally
from lingodroids.messages import Game

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GAMES_QUOTED = 4  # of each kind


def write_report(
    path: Path,
    results: Results,
    summary: Summary,
    caption: str,
    backdrop: Backdrop | None,
    for_print: Path | None = None,
) -> None:
    """With `for_print`, that folder gets each figure as SVG and PDF."""
    scene, by_word = Scene(results, backdrop), _initial_by_word(results)
    # A run cut short shows its imagined places on the latest maps that it has.
    last_stage = Stage.FURTHER_EXPLORATION
    if not results.is_surveyed(last_stage):
        last_stage = Stage.GENERATIVE
    # A picture for each robot, so that a narrow screen can stack them.
    pictures: dict[str, dict[str, str]] = {}
    for subject, robot, figure in _figures(scene, last_stage):
        pictures.setdefault(subject, {})[robot] = data_url(figure)
        if for_print:
            save_for_print(figure, for_print, f"{subject}-{robot}")
    if for_print:
        _save_outcomes(for_print, summary, by_word)
    write_page(
        path,
        "report.html",
        caption=caption,
        results=results,
        summary=summary,
        paper=paper,
        assessments=ASSESSMENTS,
        grammar=results.rules.games,
        comparison=comparison(summary),
        share=SHARE,
        count=COUNT,
        rate=lambda tally: show(Rate(tally.met, tally.games)),
        colours=scene.colours,
        has_plan=backdrop is not None,
        last_stage=last_stage,
        pictures=pictures,
        initial_by_word=by_word,
        conversation=_conversation(results),
        problems=Counter((each.robot, each.problem) for each in summary.problems),
    )


def _figures(scene: Scene, last_stage: Stage) -> Iterator[tuple[str, str, Figure]]:
    from lingodroids.host import figures  # matplotlib is slow to import

    subjects = {
        "plan": (figures.floor_plan_figure, Stage.EXPLORATION),
        "toponyms": (figures.toponym_figure, Stage.EXPLORATION),
        "distances": (figures.distance_figure, Stage.GENERATIVE),
        "directions": (figures.direction_figure, Stage.GENERATIVE),
        "all_toponyms": (figures.toponym_figure, last_stage),
    }
    for subject, (draw, stage) in subjects.items():
        if scene.results.is_surveyed(stage):
            robots = scene.results.members(stage)
            for robot in robots[:1] if subject == "plan" else robots:
                yield subject, robot, draw(scene, robot, stage)


def _save_outcomes(folder: Path, summary: Summary, by_word: dict[str, Tally]) -> None:
    """The page draws these bars itself."""
    from lingodroids.host.charts import outcome_figure

    by_word = {word or "no word": each for word, each in by_word.items()}
    by_assessment = {
        ASSESSMENTS[key].title.replace(", ", ",\n"): each
        for key, each in summary.go_to.items()
        if each.games and key != "final"
    }
    for name, tallies in (("initial_go_to", by_word), ("go_to", by_assessment)):
        if tallies:
            save_for_print(outcome_figure(tallies, summary.go_to["initial"].chance), folder, name)


def _initial_by_word(results: Results) -> dict[str, Tally]:
    games = [game for game in results.go_tos if game.stage is Stage.INITIAL]
    words = Counter(game.speaker.word for game in games)
    return {
        word: tally([game for game in games if game.speaker.word == word])
        for word, _ in words.most_common()
    }


def _conversation(results: Results) -> dict[str, list[GamePlayed | GoToPlayed]]:
    quoted: dict[str, list[GamePlayed | GoToPlayed]] = {kind: [] for kind in Game}
    played: list[GamePlayed | GoToPlayed] = [*results.games, *results.go_tos]
    for game in played:
        quoted.setdefault(game.order.kind, []).append(game)
    return {kind: games[:GAMES_QUOTED] for kind, games in quoted.items()}

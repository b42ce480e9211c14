"""`lingodroids onecommon stats`."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lingodroids.dialogue.onecommon import statistics as measured
from lingodroids.dialogue.onecommon.corpus import SPLITS, Corpus, Line
from lingodroids.dialogue.onecommon.statistics import Played
from lingodroids.dialogue.onecommon.task import DOTS, GREYS, SIZES
from lingodroids.host.run_folder import create_run_folder
from lingodroids.tools.onecommon.options import DATA, Data
from lingodroids.tools.onecommon.showing import show

ROWS = {
    "Dialogues": ",",
    "Games won": ",",
    "Success rate": ".2f",
    "Tokens a turn": ".2f",
    "Turns a dialogue": ".2f",
}


def stats(*, data: Data = DATA, out: Path | None = None) -> None:
    """Count the paper's Tables 1 and 2 in the corpus, and draw its Figure 4.

    Parameters
    ----------
    out
        A new or empty folder for the figure. The default is a dated one under runs/.
    """
    corpus = Corpus(data)
    nuances = measured.read_nuances(corpus.file("nuance_dict.json"))
    train, valid, test = (list(measured.games_of(corpus, split)) for split in SPLITS)
    games = train + valid + test
    lines = [line for game in games for line in game.lines]
    path = create_run_folder(out) / "figure-4.png"

    print("The paper's values are in brackets. It has one more game, which is in no split.\n")
    _show_table_1("Table 1", games)
    if halves := sum(game.shared is None for game in games):
        print(
            f"This copy lacks one player's line in {halves:,} games, so it cannot tell how many\n"
            "dots they shared, and Figure 4 lacks those selections. `lingodroids onecommon fetch`\n"
            "gets them. The validation and test games alone are shorter and more often won:\n"
        )
        _show_table_1("Without training", valid + test)
    unique, top_tenth = measured.vocabulary(games)
    vocabulary = {
        "Unique tokens": _beside(unique, measured.PAPER_UNIQUE_TOKENS, ","),
        "Share of the commonest 10%": _beside(top_tenth, measured.PAPER_TOP_TENTH, ".1%"),
    }
    show(["Table 1", "Vocabulary"], vocabulary.items())
    rates = {
        name.capitalize(): _beside(rate, measured.PAPER_NUANCES.get(name), ".2f")
        for name, rate in measured.table_2(games, nuances).items()
    }
    show(["Table 2", "In 100 utterances"], rates.items())
    darker, larger = measured.selection_bias(lines)
    bias = {
        "Darker than the middle": _beside(darker, measured.PAPER_DARKER, ".1%"),
        "Larger than the middle": _beside(larger, measured.PAPER_LARGER, ".1%"),
    }
    show(["Figure 4", "Selected dots"], bias.items())
    _figure_4(lines).savefig(path, dpi=130)
    print(f"Figure 4: {path}")


def _show_table_1(title: str, games: Sequence[Played]) -> None:
    table = measured.table_1(games)
    columns = (
        map(_beside, ours, measured.PAPER_BASICS[shared], ROWS.values(), strict=True)
        for shared, ours in table.items()
    )
    names = (f"{shared} shared" if shared else "All" for shared in table)
    show([title, *names], zip(ROWS, *columns, strict=True))


def _beside(ours: float | None, paper: float | None, form: str) -> str:
    shown = "?" if ours is None else format(ours, form)
    return shown if paper is None else f"{shown} ({paper:{form}})"


def _figure_4(lines: Sequence[Line]) -> Figure:
    figure = Figure((5.6, 4.8), layout="constrained")
    axes = figure.subplots()
    extent = SIZES[0] - 0.5, SIZES[1] + 0.5, GREYS[1], GREYS[0]
    chances = measured.selection_chances(lines)
    image = axes.imshow(chances, "Blues", aspect="auto", vmin=0, extent=extent)
    axes.set(xlabel="size (radius in pixels)", ylabel="grey level (lower is darker)")
    axes.set_title(f"Which dots people select: {len(lines):,} selections")
    scale = figure.colorbar(image, format=PercentFormatter(1, decimals=0))
    scale.set_label(f"selected, of those in view (the line is 1 in {DOTS})")
    scale.ax.axhline(1 / DOTS, color="black", lw=1)
    return figure

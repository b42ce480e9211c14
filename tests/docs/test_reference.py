"""The references of commands and settings say what the code does."""

import inspect
import os
import re
from pathlib import Path

import msgspec
import pytest

from lingodroids.dialogue.dyad import settings as dyad
from lingodroids.onboard.calibration import Calibration
from lingodroids.settings import choices, keys
from lingodroids.sim import recipes
from lingodroids.sim.floor_plan import FloorPlan
from lingodroids.sim.settings import RunSettings
from lingodroids.tools.cli import COMMANDS, app
from lingodroids.tools.onecommon.session import Session
from lingodroids.tools.site import SiteSettings
from lingodroids.tools.study.design import StudyFile

DOCS = Path(__file__).parents[2] / "docs"
HEAD = """# Commands

Each command's `--help`, on one page. Results go to standard output, and progress to standard error.
A mistake gets one message, with its cause and cure, and a non-zero exit status.

<!-- Written from the docstrings by: UPDATE_DOCS=1 pytest tests/docs/test_reference.py -->
"""


def commands(parent, *words):
    if parent.default_command:
        yield " ".join(words), parent
    for name in parent:
        if not name.startswith("-"):
            yield from commands(parent[name], *words, name)


def described(name, command):
    summary = inspect.getdoc(command.default_command).partition("Parameters\n---")[0].strip()
    arguments = command.assemble_argument_collection(parse_docstring=True)
    rows = "".join(row(argument) for argument in arguments if argument.show)
    table = f"\n| Argument | Meaning |\n|---|---|\n{rows}" if rows else ""
    return f"\n## {name}\n\n{summary}\n{table}"


def row(argument):
    assert argument.parameter.help, f"{argument.name} has no help"
    count, is_list = argument.token_count()
    name, meaning = argument.name, " ".join(argument.parameter.help.split())
    if name.startswith("-"):
        name += f" {'PATH' if 'Path' in str(argument.hint) else 'VALUE'}" * count
    if options := argument.get_choices():
        meaning += f" Choices: {', '.join(options)}."
    if (default := argument.field_info.default) and default is not inspect.Parameter.empty:
        meaning += f" Default: `{default}`."
    return f"| `{name}{'...' * is_list}` | {meaning} |\n"


def test_the_page_of_commands_is_their_help():
    page, text = DOCS / "commands.md", HEAD + "".join(described(*each) for each in commands(app))
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(text, "utf-8")
    assert page.read_text("utf-8") == text, "Run this test with UPDATE_DOCS=1"


def test_the_readme_lists_every_command_and_page():
    readme = (DOCS.parent / "README.md").read_text("utf-8")
    assert [name for name in COMMANDS if not re.search(f"`{name}[` ]", readme)] == []
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name}" not in readme] == []


def part(page, start="# ", end=None):
    text = (DOCS / page).read_text("utf-8")
    return text[text.index(start) : text.index(end) if end else None]


def stated(text, known):
    """From the tables with a Key column: each key's full name, a recipe, and its value there."""
    for table in re.findall(r"(?m)^(?:\|.*\n)+", text):
        titles, _, *rows = (
            [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()
        )
        titles, prefix = [title.partition(" in ")[0] for title in titles], ""
        for cells in (dict(zip(titles, row, strict=True)) for row in rows if "Key" in titles):
            prefix = "".join(codes(cells["Table"])).strip("[]") if cells.get("Table") else prefix
            names = [full_name(f"{prefix}.{name}", known) for name in codes(cells["Key"])]
            for recipe in "improved", "paper":
                cell = cells.get(f"`{recipe}`", cells.get("Default"))
                cell = cells["`improved`"] if cell == "The same" else cell
                values = re.split(r", (?![^\[]*\])", re.sub('[`"]|;.*', "", cell))
                values *= len(names) if len(values) == 1 else 1
                yield from ((name, recipe, each) for name, each in zip(names, values, strict=True))


def codes(cell):
    return re.findall(r"`(.*?)`", cell)


def full_name(name, known):
    name = name.replace(".NAME", "").strip(".")
    matches = [name] if name in known else [key for key in known if key.endswith(f".{name}")]
    assert len(matches) == 1, f"{name} stands for {matches}"
    return matches[0]


def default(key, field, changes):
    for name in key.split("."):
        changes = changes.get(name, {})
    if field.required:
        return "required"
    if key == "lingodroids_version" or field.default is msgspec.NODEFAULT:
        return ""
    return spelt(field.default if changes == {} else changes)


def spelt(value):
    if isinstance(value, tuple):
        return f"[{', '.join(map(spelt, value))}]" if value else ""
    if isinstance(value, bool | float):
        return str(value).lower().removesuffix(".0")
    return "" if value is None else str(value)


RUN = part("settings.md", end="## A site") + part("simulator.md")
SITE = part("settings.md", "## A site", "## Calibration")


@pytest.mark.parametrize(
    ("group", "text", "by_recipe", "elsewhere"),
    [
        (RunSettings, RUN, recipes.RECIPES, r"simulation\.faults"),
        (SiteSettings, SITE, {}, "|".join(f"{key}$" for key in keys(RunSettings))),
        (Calibration, part("settings.md", "## Calibration"), {}, r"(hearing|wheels)\."),
        (FloorPlan, part("worlds.md"), {}, "$"),
        (StudyFile, part("studies.md"), {}, "$"),
        (dyad.DyadSettings, part("dyad.md"), dyad.RECIPES, r"\w+$"),
        (Session, part("onecommon-play.md"), {}, r"\w+$"),
    ],
    ids=["run", "site", "calibration", "world", "study", "dyad", "onecommon"],
)
def test_every_setting_is_listed_with_its_default_and_choices(group, text, by_recipe, elsewhere):
    known = keys(group)
    leaves = {key for key in known if not any(other.startswith(f"{key}.") for other in known)}
    listed = set()
    for key, recipe, value in stated(text, known):
        assert value == default(key, known[key], by_recipe.get(recipe, {})), f"{key} in {recipe}"
        assert [each for each in choices(known[key]) if each not in text] == []
        listed.add(key)
    assert [key for key in leaves - listed if not re.match(elsewhere, key)] == []


def test_every_kind_of_fault_is_listed():
    kinds = choices(keys(RunSettings)["simulation.faults.kind"])
    assert kinds and [kind for kind in kinds if f"`{kind}`" not in RUN] == []

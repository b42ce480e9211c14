"""The manual's links lead somewhere, and its commands and examples work."""

import contextlib
import io
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from lingodroids.dialogue.dyad import settings as dyad
from lingodroids.sim import recipes
from lingodroids.sim.simulation import Simulation
from lingodroids.sim.world import World, read_floor_plan
from lingodroids.tools.cli import COMMANDS, app
from lingodroids.tools.study.design import read_design

ROOT = Path(__file__).parents[2]
PAGES = {
    page: page.read_text("utf-8") for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
FENCE = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")
PILOT = "lingodroids sim --settings pilot.toml --out runs/monday"
# How the lines that are really run begin. The rest take long, or need robots or data.
CHEAP = (
    "lingodroids init ",
    "lingodroids dtmf ",
    "lingodroids onecommon scenarios mine.json ",
    "lingodroids map (intel.clf|tuesday.log)",
    "lingodroids export ",
)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return [code for kind, code in FENCE.findall(PAGES[page]) if kind == language]


def examples(language):
    found = [(page, code) for page in PAGES for code in blocks(page, language)]
    return pytest.mark.parametrize(("page", "code"), found, ids=[page.name for page, _ in found])


def prose(page):
    return FENCE.sub("", PAGES[page])


def command_lines(page):
    """Without their comments, and without what the shell does before and after them."""
    code = "".join(code for _, code in FENCE.findall(PAGES[page])).replace("\\\n", "")
    lines = re.findall(r"(?m)^(?:\w+=\S+ )*(?:\S*/)?(lingodroids .*?)(?: +[#|>&].*)?$", code)
    return [shlex.split(line) for line in lines]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@each_page
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!https?:)(.*?)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


@each_page
def test_the_source_files_that_it_names_exist(page):
    for name in re.findall(r"[` ]([\w/*]+\.py)\b", PAGES[page]):
        assert (
            name == "my_rules.py" or any(ROOT.glob(name)) or any(ROOT.glob(f"[!.]*/**/{name}"))
        ), name


@each_page
def test_its_commands_parse(page):
    for words in command_lines(page):
        app.parse_args(words[1:], exit_on_error=False)


@each_page
def test_commands_in_its_prose_have_those_options(page):
    for span in re.findall(r"`(.*?)`", prose(page), re.DOTALL):
        words = span.removeprefix("lingodroids ").split()
        if span.startswith("lingodroids ") or (words[1:] and words[0] in COMMANDS):
            chain, (*_, command), rest = app.parse_commands(words)
            assert chain and (command.default_command or not rest), span
            if rest:
                known = {argument.name for argument in command.assemble_argument_collection()}
                assert {word for word in rest if word.startswith("--")} <= known, span


def run(words):
    with pytest.raises(SystemExit) as ending:
        app(words[1:])
    assert not ending.value.code, shlex.join(words)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A reader's folder, with the files that the manual has them write, and two laser logs."""
    folder = tmp_path_factory.mktemp("Zoë's desk")
    for page in PAGES:
        for code in blocks(page, "toml") + blocks(page, "python"):
            if name := re.match(r"# (\w+\.\w+)\n", code):
                (folder / name[1]).write_text(code, "utf-8")
    scans = [f"FLASER 181 {'2.5 ' * 181}0 0 0 {time / 4} 0 0 {time} host 0\n" for time in range(4)]
    for name in "intel.clf", "tuesday.log", "drive.log":
        (folder / name).write_text("".join(scans))
    return folder


@pytest.fixture(scope="module")
def pilot(desk):
    assert PILOT in PAGES[ROOT / "docs/runs.md"]
    with contextlib.chdir(desk):
        run(PILOT.split())


@pytest.fixture
def at_desk(desk, monkeypatch):
    monkeypatch.chdir(desk)
    monkeypatch.syspath_prepend(desk)
    yield
    sys.modules.pop("my_rules", None)


@examples("toml")
def test_a_toml_example_loads(page, code, at_desk):
    file = Path("example.toml")
    file.write_text(code, "utf-8")
    if "walls" in tomllib.loads(code):
        assert len(World(read_floor_plan(str(file))).start_room())
    elif "seeds" in tomllib.loads(code):
        assert read_design(file).conditions
    elif page.name == "dyad.md":
        dyad.compose(file, {})
    else:
        Simulation(recipes.compose(file, {}))


@pytest.mark.parametrize("pattern", CHEAP)
def test_cheap_commands_run(pattern, pilot, at_desk):
    lines = {" ".join(words): words for page in PAGES for words in command_lines(page)}
    chosen = [words for line, words in lines.items() if re.match(pattern, line)]
    assert chosen
    for words in chosen:
        run(words)


@contextlib.contextmanager
def emulated_port():
    command = [sys.executable, "-m", "lingodroids.tools.cli", "emulate", "--pty"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as emulator:
        try:
            yield emulator.stdout.readline().split()[1]
        finally:
            emulator.kill()


@examples("python")
def test_a_python_example_runs(page, code, pilot, at_desk, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n"))
    with emulated_port() if "sys.argv" in code else contextlib.nullcontext() as port:
        monkeypatch.setattr(sys, "argv", ["example.py", port])
        exec(compile(code, page.name, "exec"), {"__name__": "__main__"})

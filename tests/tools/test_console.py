"""The console as its operator meets it: in Chromium, beside a run."""

import csv
import os
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from lingodroids.errors import UserError
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.host import run_folder
from lingodroids.host.console import desk
from lingodroids.host.console.board import Board
from lingodroids.host.console.pace import Pace
from lingodroids.host.console.playback import play_back
from lingodroids.host.console.server import Console
from lingodroids.host.console.view import (
    Band,
    Exchange,
    Health,
    Language,
    Situation,
    Territory,
    Turn,
    Word,
)
from lingodroids.sim import recipes
from lingodroids.sim.simulation import Simulation
from lingodroids.tools import operating
from lingodroids.tools.cli import app
from lingodroids.tools.simulate.watched import run_watched

DEN = Path(__file__).parents[1] / "sim" / "worlds" / "den.toml"
SHORT = f"""world = "{DEN}"
[experiment]
exploring_limit_s = 8
meeting_limit_s = 120
parting_limit_s = 1
[experiment.games]
where_are_we = 1
initial_go_to = 1
how_far = 0
what_direction = 0
where_is_there = 0
final_go_to = 0
"""
MARKUP = '=1+1 <img src=x onerror="alert(1)"><b>bold</b>'
PHONE = {"width": 360, "height": 640}
expect.set_options(timeout=120_000)  # a cold run first compiles its kernels


@pytest.fixture
def short(tmp_path):
    (tmp_path / "short.toml").write_text(SHORT)
    return tmp_path / "short.toml"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_operator_watches_stops_releases_sends_and_reloads(visit, launch, short, tmp_path):
    short.write_text(SHORT.replace("1\ninitial_go_to = 1", "20\ninitial_go_to = 0"))
    arguments = "--console", "--paused", "--settings", short, "--out", tmp_path / "run"
    with launch("sim", *arguments) as run, ExitStack() as stack:
        stack.callback(run.kill)
        page = visit(run.stderr.readline().removeprefix("Console: ").strip())
        headline, doing, talk = (page.locator(part) for part in ("#headline", ".doing", "#talk"))
        expect(headline).to_have_text("Paused")
        page.locator("#speed [value='16']").click()
        press(page, "Start")
        labels = [page.locator(".robot").nth(k).locator(".labels .word").first for k in (0, 1)]
        word = labels[0].text_content(timeout=120_000)
        expect(labels[1]).to_have_text(word)

        press(page, "Emergency stop")
        expect(page.locator("#state")).to_have_text("StoppedConfirmed by alpha, beta.")
        expect(doing).to_have_text(["Stopped: emergency stop"] * 2)
        expect(talk).to_contain_text("Where are we?")
        expect(page.locator(".health").first).to_contain_text("Vbasesonarlasercameramicrophone")
        assert page.locator(".panorama").first.evaluate("image => image.naturalWidth") == 180
        page.get_by_label("Note").fill(MARKUP)
        press(page, "Add")
        expect(talk.locator(".note .outcome")).to_have_text(MARKUP)

        before = talk.text_content()
        page.reload()
        expect(headline).to_have_text("Stopped")
        expect(labels[1]).to_have_text(word)
        assert talk.text_content() == before and not talk.locator("img, b").count()

        page.get_by_label("Place").select_option(word)
        press(page, "Send robots there")
        expect(talk).to_contain_text(f"Go to {word}")
        press(page, "Release")
        press(page, "Let them move?")
        expect(headline).to_have_text("Running")
        expect(doing.first).to_have_text("Listening for company")  # the errand is over
        expect(talk).not_to_contain_text("no route")
        press(page, "Skip stage")
        press(page, "Really skip it?")
        expect(talk).to_contain_text("skipped the rest of a stage: exploration")
        expect(headline).to_have_text("The run is complete")
        run.kill()  # which spares its report
        assert "Stopped. Confirmed by alpha, beta." in run.stderr.read()
    [note] = csv.DictReader((tmp_path / "run/notes.csv").read_text().splitlines())
    assert note["text"] == f"'{MARKUP}"


@pytest.fixture
def stub():
    """A console whose run only collects commands, and only while it is told to."""
    commands, is_serving, is_over = [], threading.Event(), threading.Event()

    def serve():
        while not is_over.wait(0.02):
            if is_serving.is_set():
                console.serve(lambda command: commands.append(command.verb) or "")

    with Console(MARKUP) as console:
        is_serving.set()
        threading.Thread(target=serve).start()
        yield console, commands, is_serving
        is_over.set()


def test_a_phone_says_when_it_has_lost_the_host_and_its_stop_keeps_trying(visit, stub):
    console, commands, is_serving = stub
    console.show(
        "situation", Situation(0, "running", "Running", controls=["stop", "release", "note"])
    )
    page = visit(console.links[0], viewport=PHONE, has_touch=True)
    headline = page.locator("#headline")
    expect(headline).to_have_text("Running")
    page.get_by_label("Note").press_sequentially("a b")  # this space is no stop
    is_serving.clear()  # its web server still answers
    expect(headline).to_have_text("Lost the host")
    page.context.set_offline(True)
    is_serving.set()
    page.locator("#stop").tap()
    expect(headline).to_have_text("The stop has not reached the host")
    assert commands == []
    page.context.set_offline(False)
    expect(headline).to_have_text("Running")
    assert set(commands) == {"stop"}

    page.locator("#release").dblclick()
    expect(page.locator("#release")).to_be_enabled()
    page.locator("#release").focus()
    with page.expect_response("**/command"):
        page.keyboard.press("Space")
    page.wait_for_timeout(200)
    assert set(commands) == {"stop"}


def test_markup_stays_text_and_eight_robots_fit_a_phone(visit, stub):
    console, word = stub[0], Word(MARKUP, "#336699")
    robots = ["<i>ann", "=bob", *"cdefgh"]
    health = [Health(name, MARKUP, cure=MARKUP, sensors={MARKUP: True}) for name in robots]
    controls = ["stop", "release", "pause", "skip", "doors", "go", "note", "speed"]
    console.show("robots", robots)
    console.show("toponyms", [MARKUP])
    console.show(
        "situation", Situation(0, "running", MARKUP, MARKUP, [MARKUP], 0, 0, health, controls)
    )
    bands = [Band(word, 0.0, 1.0)]
    console.show("language/<i>ann", Language([Territory(word, (0, 0), [])], bands, bands))
    console.say(Exchange(0, MARKUP, [Turn(MARKUP, [MARKUP, word])], MARKUP))
    page = visit(console.links[0], viewport=PHONE)
    expect(page.locator(".robot h2")).to_have_text(robots)
    expect(page.locator(".labels .word")).to_have_text(MARKUP)
    assert page.locator("#talk").text_content().count(MARKUP) == 5
    assert not page.locator("img:not(.panorama), b:not(#headline), i").count()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for part in (".robot >> nth=3", "#talk"):
        page.locator(part).scroll_into_view_if_needed()
        expect(page.locator("#stop")).to_be_in_viewport(ratio=1)


def test_watching_changes_no_result_and_the_run_plays_back(visit, short, tmp_path, monkeypatch):
    monkeypatch.setattr(run_folder, "write_report", lambda *_: None)
    for period in ("REFRESH_S", "REFRESH_WORK_S", "UNWATCHED_PERIOD_S"):
        monkeypatch.setattr(desk, period, 0.01)
    fault = {"kind": "heavy-loss", "robot": "beta", "start_s": 3.0, "duration_s": 4.0}
    kill = {"kind": "killed", "robot": "host", "start_s": 5.0, "duration_s": 1.0}
    settings = recipes.compose(short, {"simulation": {"faults": [fault, kill]}})
    alone, watched = (run_folder.create_run_folder(tmp_path / name) for name in "ab")
    Simulation(settings).run(alone)
    simulation = Simulation(settings)
    with Path(os.devnull).open() as nothing:
        monkeypatch.setattr(sys, "stdin", nothing)
        run_watched(simulation, watched, lambda _: True, Console(""), Pace())
    assert all(mind.telemetry._serial > 10 for mind in simulation.lockstep.minds.values())
    results = [*alone.glob("*.csv"), *alone.glob("*/*.tum"), alone / run_folder.JOURNAL]
    assert len(results) == 9 and len((alone / "goto.csv").read_text().splitlines()) == 2
    for path in results:
        assert path.read_bytes() == (watched / path.relative_to(alone)).read_bytes(), path

    with Console("A recording") as console:
        board, stop = Board(console, settings.names, LanguageSettings()), threading.Event()
        player = threading.Thread(target=play_back, args=(alone, board, Pace(), stop.is_set))
        player.start()
        try:
            page = visit(console.links[0])
            expect(page.locator("#headline")).to_have_text("The end of the recording")
            games = csv.DictReader((alone / "games.csv").read_text().splitlines())
            words = list(dict.fromkeys(game["response"] for game in games))
            expect(page.locator(".labels .word")).to_have_text(words * 2)
            expect(page.locator("#scores")).to_contain_text("of 1")
            expect(page.locator("#stop")).to_be_hidden()
        finally:
            stop.set()
            player.join()


def test_lan_prints_a_qr_code_of_its_link(monkeypatch, capsys):
    monkeypatch.setattr(operating, "lan_addresses", lambda: ["127.0.0.2"])
    with operating.serving("A run", operating.ConsoleOptions(lan=True)) as console:
        _, phone, *code = capsys.readouterr().err.splitlines()
    assert phone == f"On a phone: {console.links[1]}"
    halves = {" ": (0, 0), "▀": (255, 0), "▄": (0, 255), "█": (255, 255)}
    picture = np.vstack([np.array([halves[mark] for mark in row], np.uint8).T for row in code])
    picture = np.pad(np.kron(picture, np.ones((6, 6), np.uint8))[:-6], 24, constant_values=255)
    # OpenCV fails to locate about one code in a hundred, so it is told the corners.
    near, far = 36, len(picture) - 37
    corners = np.float32([[[near, near], [far, near], [far, far], [near, far]]])
    assert cv2.QRCodeDetector().decode(picture, corners)[0] == console.links[1]


@pytest.mark.parametrize(
    ("flags", "cure"),
    [(["--lan"], "Add --console"), (["--console", "--live", "--speed=2"], "Leave out --speed")],
)
def test_a_mistaken_option_leaves_no_folder(flags, cure, tmp_path):
    with pytest.raises(UserError, match=cure):
        app(["sim", *flags, f"--out={tmp_path / 'run'}"])
    assert not (tmp_path / "run").exists()

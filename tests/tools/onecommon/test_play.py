"""A person's games, at a table whose clock the test sets."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from playwright.sync_api import expect

from lingodroids.dialogue.onecommon.rules import Rules, from_the_top
from lingodroids.dialogue.onecommon.task import normalised, read_scenarios
from lingodroids.dialogue.onecommon.transcripts import read_transcripts
from lingodroids.errors import UserError
from lingodroids.host.console.server import Server
from lingodroids.host.onecommon.sheet import PAGE, Wish, revealed
from lingodroids.host.onecommon.table import Table

MARKUP = 'A Dárk <img src=x onerror="alert(1)"> <b>DOTT</b>?'
expect.set_options(timeout=120_000)


class Evening:
    def __init__(self, scenarios, cast, folder):
        self.now, self.server, self._folder = 1000.0, Server(Wish, PAGE), folder
        self.scenario = scenarios[0]
        self.table = Table(self.server, iter(scenarios), cast, Rules(), 1, folder, lambda: self.now)

    @property
    def logged(self):
        return read_transcripts(self._folder / "transcripts.json")

    def shared_dot(self):
        """Its position, and the scripted player's name for it."""
        view = from_the_top(self.scenario.views[0])
        at = [dot.id in self.scenario.shared for dot in view].index(True)
        return at, "dot {:.2f} {:.3f}".format(*normalised(view)[at, 2:])


@pytest.fixture
def evening(scripted, scenarios, tmp_path):
    return Evening(read_scenarios(scenarios), scripted.Coder, tmp_path)


def test_every_game_is_logged_as_it_goes(evening):
    obey = evening.table.obey
    obey(Wish("deal", 0))
    obey(Wish("ready", 1))
    obey(Wish("say", 1, MARKUP))
    [game] = evening.logged
    assert (game.turns[-2].data, game.turns[-2].time, game.ending) == (MARKUP, 1000, None)
    for wish in (Wish("deal", 0), Wish("deal", 1), Wish("say", 1, "x" * 9999), Wish("say", 1)):
        with pytest.raises(UserError):
            obey(wish)
    assert evening.logged == [game]
    obey(Wish("abandon", 1))
    obey(Wish("deal", 1))
    for evening.now in (1020, 1365, 1380):
        evening.table.attend()
    obey(Wish("deal", 2))
    evening.table.close()
    assert [each.ending for each in evening.logged] == ["abandoned", "time limit", "abandoned"]
    assert evening.logged[1].selected[1]


def test_a_person_who_has_selected_is_not_asked_again(evening):
    for wish in (Wish("deal", 0), Wish("ready", 1), Wish("select", 1, dot=2)):
        evening.table.obey(wish)
    evening.now += 345
    evening.table.attend()
    [game] = evening.logged
    assert (game.ending, game.selected[0]) == (
        "time limit",
        from_the_top(game.scenario.views[0])[2].id,
    )


def test_the_page_learns_nothing_of_the_other_view_until_the_end(evening):
    shown = []
    evening.server.show = lambda _, sheet: shown.append(json.loads(msgspec.json.encode(sheet)))
    at, name = evening.shared_dot()
    for wish in (Wish("deal", 0), Wish("ready", 1), Wish("say", 1, name)):
        evening.table.obey(wish)
    evening.now += 60
    evening.table.attend()
    assert shown[-1]["partner_has_selected"]
    for sheet in shown:
        [view] = sheet["views"]
        assert {(spot["is_shared"], spot["is_selected"]) for spot in view} == {(None, False)}
    evening.table.obey(Wish("select", 1, dot=at))
    assert shown[-1]["won"]
    assert [sum(spot["is_shared"] for spot in view) for view in shown[-1]["views"]] == [4, 4]


@pytest.fixture
def link(evening):
    stop = threading.Event()

    def attend():
        while not stop.wait(0.02):
            evening.table.attend()

    with evening.server, ThreadPoolExecutor() as pool:
        attending = pool.submit(attend)
        yield evening.server.links[0]
        stop.set()
        attending.result()


def test_a_person_wins_by_keyboard_and_reloads_on_the_way(visit, evening, link):
    page, (at, name) = visit(link), evening.shared_dot()
    text, reply, select = (page.locator(part) for part in ("#text", "#reply", "#select"))
    for button in ("#start", "#ready"):
        expect(page.locator(button)).to_be_focused()
        page.keyboard.press("Enter")
    expect(text).to_be_focused()
    for draft, refusal in ((" ", "empty"), ("long " * 9000, "limit of 500")):
        text.fill(draft)
        text.press("Enter")
        expect(reply).to_contain_text(refusal)
        expect(text).to_have_value(draft)
    text.fill(MARKUP)
    text.press("Enter")
    expect(page.locator("#said .first span")).to_have_text([MARKUP])

    page.reload()
    expect(page.locator("#said .first span")).to_have_text([MARKUP])
    expect(page.locator("#clock")).to_have_text("6:00")
    text.fill(name)
    text.press("Enter")
    expect(page.locator("#said p").last).to_contain_text("Yes!")
    expect(select).to_have_text("Select in 1:00")
    evening.now += 60
    page.get_by_role("radio").first.press("Space")
    for _ in range(at + 7):
        page.keyboard.press("ArrowDown")
    expect(select).to_have_text("Select this dot")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#headline")).to_have_text("Won")
    assert [page.locator(part).count() for part in (".dot.selected", ".dot.unshared")] == [2, 6]
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("Game 2 · 1 of 1 won")
    expect(page.locator(".dot")).to_have_count(7)


def test_a_watcher_goes_back_to_an_earlier_game(visit, evening):
    for number, text in enumerate(("one", "two"), 1):
        evening.table.obey(Wish("deal", number - 1))
        for wish in (Wish("ready", number), Wish("say", number, text), Wish("abandon", number)):
            evening.table.obey(wish)
    with Server(Wish, PAGE) as server:
        for number, transcript in enumerate(evening.logged, 1):
            server.show(f"game/{number}", revealed(number, transcript))
        page = visit(server.links[0])
        expect(page.locator("#said .first span")).to_have_text(["two"])
    page.get_by_role("button", name="Earlier").click()
    expect(page.locator("#said .first span")).to_have_text(["one"])

"""What an open console costs a lockstep run at full speed, and how fluid its page stays.

python benchmarks/console_load.py [EXPERIENCES...]

The ticks do the same work with and without a console. So CPU time is given as a multiple of theirs,
which holds steady while the machine's speed does not. Wall time needs an idle machine.
"""

import multiprocessing
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from playwright.sync_api import sync_playwright

from lingodroids.games.messages import Entry, Request, Response
from lingodroids.geometry import Place, Pose
from lingodroids.host.console.desk import Desk
from lingodroids.host.console.pace import Pace
from lingodroids.host.console.server import Console
from lingodroids.mapping.estimate import EXACTLY_HERE
from lingodroids.messages import Game
from lingodroids.sim import recipes
from lingodroids.sim.simulation import Simulation
from lingodroids.tools.simulate.watched import run_watched

WARM_S, TIMED_S, STIR_S = 30, 300, 5  # simulated
ROUNDS = 3
SIDE, PITCH, WORDS, USES = 100, 0.5, 30, 200
FRAMES = """() => {
  window.gaps = [];
  let last;
  const frame = (now) => {
    if (last) gaps.push(now - last);
    last = now;
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}"""
PRESS = """() => new Promise((done) => {
  const start = performance.now(), headline = document.getElementById("headline");
  new MutationObserver(() => headline.textContent === "Stopped" && done(performance.now() - start))
    .observe(headline, { childList: true });
  document.getElementById("stop").click();
})"""


class Finished(Exception):
    """Spares the report."""


class Stopwatch:
    def __init__(self, function):
        self._function, self.s = function, 0.0

    def __call__(self, *arguments):
        start = time.thread_time()
        self._function(*arguments)
        self.s += time.thread_time() - start


def annex(mind, count, rng):
    """Add a lattice of experiences beside the office, and a full run's words on it."""
    chart = mind.slam.map
    first = len(chart.poses)
    for k in range(count):
        new = chart.add(Pose(20 + PITCH * (k % SIDE), PITCH * (k // SIDE)), 0.0)
        for old in [new - 1] * (k % SIDE > 0 or k == 0) + [new - SIDE] * (k >= SIDE and k % 2 == 0):
            step = EXACTLY_HERE._replace(pose=chart.pose(old).to(chart.pose(new)))
            chart.links.add(old, new, step._replace(covariance=np.eye(3) / 1e4), 1.0)
    homes = rng.integers(len(chart.poses), size=WORDS).tolist()
    for game in range(USES):
        response = Response(Request(-1 - game, Game.WHERE_ARE_WE, ()), f"wo{game % WORDS}")
        place = Place(homes[game % WORDS], *rng.normal(0, 1, 2).tolist())
        mind.player._enter(Entry(response, place))
    return slice(first, first + count)


def browse(pipe):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        while link := pipe.recv():
            with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                page.goto(link)
                pipe.send(page.evaluate(FRAMES))
                pipe.recv()
                gaps = page.evaluate("gaps")
                pipe.send((gaps, page.locator(".count").first.text_content(), page.evaluate(PRESS)))


def timed(experiences, page=None):
    """CPU time in all the run's threads, wall seconds, and what the page measured."""
    simulation, rng = Simulation(recipes.compose(None, {})), np.random.default_rng(0)
    lockstep, annexes, marks = simulation.lockstep, {}, []
    lockstep.tick = ticking = Stopwatch(lockstep.tick)
    hearing = Stopwatch(Desk.hear)  # the console's part of a tick

    def carry_on(_):
        now = lockstep.now
        if now == WARM_S and not annexes:
            annexes.update(
                {mind: annex(mind, experiences, rng) for mind in lockstep.minds.values()}
            )
            if page:
                page.send(console.links[0])
                page.recv()
        if now % STIR_S == 0:  # the worst case: every link moves, so telemetry never catches up
            for mind, rows in annexes.items():
                mind.slam.map.poses[rows, 1] += 0.05
        if now == (WARM_S, WARM_S + TIMED_S, None)[len(marks)]:
            marks.append(np.array([time.process_time(), ticking.s - hearing.s, time.monotonic()]))
            if page and len(marks) == 2:
                page.send("enough")
        if len(marks) == 2 and (not page or page.poll()):
            raise Finished
        return True

    with (
        tempfile.TemporaryDirectory() as folder,
        Console("A benchmark") as console,
        patch.object(Desk, "hear", lambda *step: hearing(*step)),
    ):
        try:
            if page:
                run_watched(simulation, Path(folder), carry_on, console, Pace())
            else:
                simulation.run(Path(folder), carry_on)
        except Finished:
            cpu_s, ticks_s, wall_s = marks[1] - marks[0]
            return cpu_s / ticks_s, wall_s, page and page.recv()


if __name__ == "__main__":
    page, theirs = multiprocessing.Pipe()
    browser = multiprocessing.get_context("spawn").Process(target=browse, args=(theirs,))
    browser.start()
    for experiences in map(int, sys.argv[1:] or (10_000, 0)):
        pairs = [(timed(experiences), timed(experiences, page)) for _ in range(ROUNDS)]
        for k, name in enumerate(("CPU", "wall seconds")):
            times = ", ".join(f"{alone[k]:.3f} to {watched[k]:.3f}" for alone, watched in pairs)
            slower = statistics.median(watched[k] / alone[k] - 1 for alone, watched in pairs)
            print(f"{experiences} more experiences, {name}: {times}; median {slower:+.1%}")
        gaps, shown, stops = zip(*(watched[2] for _, watched in pairs), strict=True)
        gaps = np.concatenate(gaps)
        print(
            f"The page, with {shown[0]}: {1000 / gaps.mean():.0f} frames a second, 99% within "
            f"{np.percentile(gaps, 99):.0f} ms, at most {gaps.max():.0f} ms; "
            f"the stop confirmed within {max(stops):.0f} ms",
            flush=True,
        )
    page.send("")
    browser.join()

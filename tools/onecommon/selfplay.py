"""`lingodroids onecommon selfplay`."""

import os
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from lingodroids.dialogue.onecommon.task import read_scenarios
from lingodroids.errors import UserError
from lingodroids.host.console.server import Server
from lingodroids.host.onecommon.results import Played, Results, Summary
from lingodroids.host.onecommon.sheet import PAGE, Wish, revealed
from lingodroids.tools.onecommon.session import Trained, compose
from lingodroids.tools.onecommon.venues import Match, in_memory, over_udp
from lingodroids.tools.progress import progress_bar, stop_request

# The paper's first minute is there to keep people from guessing. Over UDP, agents would sit it out.
DEFAULTS = {"rules": {"selecting_from_s": 0}}
REPORTS = 10


def selfplay(
    scenarios: Path,
    /,
    *,
    out: Path | None = None,
    seed: int | None = None,
    limit: int | None = None,
    workers: int | None = None,
    reader: Path | None = None,
    settings: Path | None = None,
    console: bool = False,
    udp: bool = False,
) -> None:
    """Have two agents play each scenario of a file.

    Parameters
    ----------
    scenarios
        A JSON file from `onecommon fetch` or `onecommon scenarios`.
    out
        A new or empty folder. The default is a dated one under runs/.
    seed
        The same seed gives the same games, however they are run. The default is 1.
    limit
        Play only this many of the first scenarios.
    workers
        The most games at once. The default is one for each core.
    reader
        A file from `onecommon train`. The default is the reader that is shipped.
    settings
        A TOML file, such as an earlier run's settings.toml. Other options override it.
    console
        Show the games in a browser.
    udp
        Run each player as a process that talks to the referee over UDP, a game at a time.
    """
    if any(count is not None and count < 1 for count in (limit, workers)):
        raise UserError("Give --limit and --workers from 1.")
    if udp and workers:
        raise UserError("--udp plays one game at a time. Leave out --workers.")
    session, chosen = compose(DEFAULTS, settings, seed, reader), read_scenarios(scenarios)[:limit]
    agent = Trained(session.reader)
    agent.check()
    cores = len(os.sched_getaffinity(0))
    venue = over_udp if udp else partial(in_memory, workers=workers or cores)
    results = Results(session.open_folder(out), scenarios, len(chosen))

    def keep(played: Played) -> None:
        results.add(played)
        done = len(results.transcripts)
        progress.update(bar, completed=done)
        if done * REPORTS // len(chosen) > (done - 1) * REPORTS // len(chosen):
            won = sum(each.won for each in results.transcripts)
            progress.console.print(f"{done} of {len(chosen)} played, {won} won", highlight=False)
        if page:
            page.show(f"game/{done}", revealed(done, played.transcript))

    with ExitStack() as stack:
        stop = stack.enter_context(stop_request())
        page = stack.enter_context(Server(Wish, PAGE)) if console else None
        if page:
            print(f"Console: {page.links[0]}", file=sys.stderr)
        with results, progress_bar() as progress:
            bar = progress.add_task("", total=len(chosen))
            venue(Match(agent, session.rules, session.seed), chosen, keep, stop)
        summary = results.summary()
        print(describe(summary), end="", flush=True)
        if page and not (page.is_watched or stop.is_set()):
            print("Waiting for a browser to open the console. Ctrl-C ends it.", file=sys.stderr)
            while not (page.is_watched or stop.wait(0.1)):
                pass
    if not summary.complete:
        sys.exit(f"Stopped early. The folder holds the {summary.success.games} games so far.")


def describe(summary: Summary) -> str:
    lines = [
        f"{shared} shared dots: {each.won} of {each.games} won, {each.share:.1%} "
        f"(95% interval {each.interval[0]:.1%} to {each.interval[1]:.1%})\n"
        for shared, each in summary.by_shared_dots.items()
        if each.interval
    ]
    if summary.tokens_per_utterance is not None:
        lines += [
            f"{summary.utterances_per_game:.1f} utterances a game, "
            f"{summary.tokens_per_utterance:.1f} tokens an utterance\n",
            f"A reply took {summary.mean_reply_s:.3f} s on average, "
            f"and {summary.slowest_reply_s:.3f} s at most\n",
        ]
    return "".join(lines)

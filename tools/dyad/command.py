"""`lingodroids dyad`: the options. JAX is imported only once they have been checked."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Parameter

from lingodroids.dialogue.dyad.settings import (
    CONDITIONS,
    Condition,
    DyadSettings,
    Recipe,
    compose,
    under,
)
from lingodroids.errors import UserError
from lingodroids.tools.jax_setup import prepare_jax

MAX_SEEDS = 1000
MAX_PAUSE_S = 10

app = App(name="dyad", help="A child and a caregiver that learn to talk.")


@app.command
def train(
    *,
    recipe: Recipe | None = None,
    condition: Condition | None = None,
    seed: int | None = None,
    shocks: float | None = None,
    epochs: int | None = None,
    settings: Path | None = None,
    out: Path | None = None,
    resume: Path | None = None,
) -> None:
    """Train one pair, and write it with its summary and figures.

    Parameters
    ----------
    recipe
        improved, the default, takes half a minute. The paper's takes 20 minutes.
    condition
        Who has words, and whether the child speaks in half the rounds. The default is dialogue.
    seed
        The same settings and seed give the same pair. The default is 1.
    shocks
        Each need's chance, each round, of being drawn anew, such as 0.05. The default is 0.
    epochs
        The number of batches. The default is the recipe's.
    settings
        A TOML file, such as an earlier run's settings.toml. Other options override it.
    out
        A new or empty folder. The default is a dated one under runs/.
    resume
        The folder of a run that was cut short.
    """
    others = (recipe, condition, seed, shocks, epochs, settings, out)
    if resume and any(each is not None for each in others):
        raise UserError("A resumed run keeps its settings and its folder. Give --resume alone.")
    chosen = _compose(settings, recipe, seed, shocks, epochs)
    chosen = under(condition, chosen) if condition else chosen
    prepare_jax()
    from lingodroids.tools.dyad import trainer

    trainer.resume(resume) if resume else trainer.begin(chosen, out)


@app.command
def study(
    *,
    recipe: Recipe | None = None,
    conditions: Annotated[list[Condition] | None, Parameter(consume_multiple=True)] = None,
    seeds: int = 10,
    shocks: float | None = None,
    epochs: int | None = None,
    settings: Path | None = None,
    out: Path | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> None:
    """Train each condition with each seed, compare them, and draw the paper's figures.

    With the same --out, it carries on where it stopped.

    Parameters
    ----------
    recipe
        improved, which is the default, or the paper's.
    conditions
        The default is all five.
    seeds
        How many, counting up from the settings' seed, which is 1 by default.
    shocks
        Each need's chance, each round, of being drawn anew, such as 0.05. The default is 0.
    epochs
        The number of batches. The default is the recipe's.
    settings
        A TOML file, such as an earlier run's settings.toml. Other options override it.
    out
        A new folder, or this study's. The default is a dated one under runs/.
    scheduler
        A Dask scheduler's address, such as tcp://HOST:8786. The default is this machine.
    workers
        The most runs at once. The default is one for each core, or each of Dask's threads.
    """
    if not 1 <= seeds <= MAX_SEEDS:
        raise UserError(f"A study cannot have {seeds} seeds. Give --seeds from 1 to {MAX_SEEDS}.")
    base = _compose(settings, recipe, None, shocks, epochs)
    variants = {each: under(each, base) for each in CONDITIONS if each in (conditions or [each])}
    prepare_jax()
    from lingodroids.tools.dyad.study import run_study

    run_study(base, variants, seeds, out, scheduler, workers)


@app.command
def play(
    *,
    pair: Path | None = None,
    episodes: int = 5,
    seed: int = 1,
    pause: float | None = None,
    console: bool = False,
    in_process: bool = False,
    role: Literal["child", "caregiver"] | None = None,
    child: str | None = None,
    caregiver: str | None = None,
    key: Path | None = None,
    out: Path | None = None,
) -> None:
    """Run a trained child and caregiver as two processes that talk over UDP.

    Parameters
    ----------
    pair
        A folder from `dyad train`, or its pair.npz. The default is the pair that is shipped.
    episodes
        How many the child plays.
    seed
        The same pair and seed give the same episodes, however the messages travel.
    pause
        Seconds between rounds. The default is 0, or 0.5 with --console.
    console
        Show the conversation in a browser.
    in_process
        Run both in this process, with no network.
    role
        Run only this one here, and the other on another machine.
    child
        With --role: the child's address, such as 192.168.1.10:7410.
    caregiver
        With --role: the caregiver's address.
    key
        With --role: a site.key from `lingodroids init`, the same on both machines.
    out
        A new or empty folder. The default is a dated one under runs/.
    """
    pause = 0.5 * console if pause is None else pause
    if episodes < 1 or seed < 0 or not 0 <= pause <= MAX_PAUSE_S:
        raise UserError(
            f"Give --episodes from 1, --seed from 0, and --pause of 0 to {MAX_PAUSE_S}."
        )
    if len({each is None for each in (role, child, caregiver, key)}) > 1:
        raise UserError("Two machines take --role, --child, --caregiver and --key. Give all four.")
    if in_process and (role or console):
        raise UserError("--in-process has no network or console. Leave out one or the other.")
    prepare_jax()
    from lingodroids.tools.dyad import player

    session = player.Session(pair, episodes, seed, pause, console)
    if role and child and caregiver and key:
        player.play_one(session, role, {"child": child, "caregiver": caregiver}, key, out)
    else:
        (player.play_in_process if in_process else player.play_both)(session, out)


def _compose(
    file: Path | None,
    recipe: Recipe | None,
    seed: int | None,
    shocks: float | None,
    epochs: int | None,
) -> DyadSettings:
    def given(**flags: Any) -> dict[str, Any]:
        return {name: value for name, value in flags.items() if value is not None}

    groups = {"task": given(shocks=shocks), "learning": given(epochs=epochs)}
    return compose(file, given(recipe=recipe, seed=seed) | groups)

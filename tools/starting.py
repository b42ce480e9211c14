"""`--resume` and `--from`: the checks that `sim` and `host` share, and a field run's outset."""

import time
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from lingodroids import disk
from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.host.agenda import Stage
from lingodroids.host.branch import branch_at, inherit
from lingodroids.host.journal import Began
from lingodroids.host.run_folder import JOURNAL, beginning, new_run_name
from lingodroids.host.summary import SUMMARY, read_summary
from lingodroids.runlog import write_log
from lingodroids.tools.site import Site, SiteSettings, read_field_settings


def check_start(resume: Path | None, earlier: Path | None, stage: Stage | None) -> None:
    if resume and earlier:
        raise UserError("--resume carries a run on, and --from starts a new one. Give only one.")
    if (earlier is None) != (stage is None):
        raise UserError("--from and --stage go together. Give both.")


def check_unfinished(folder: Path) -> None:
    if not (folder / JOURNAL).is_file():
        raise UserError(f"{folder} has no {JOURNAL}. Give a run's folder.")
    is_concluded = (folder / SUMMARY).is_file() and (folder / "report.html").is_file()
    if is_concluded and read_summary(folder).complete:
        raise UserError(f"{folder} is complete. To play its stages again, use --from and --stage.")


class Outset(NamedTuple):
    """What a field run starts with. Finding it out writes nothing."""

    settings: SiteSettings
    inherited: tuple[tuple[float, Message], ...] = ()
    origin: tuple[str, int] | None = None

    def write(self, folder: Path) -> Path:
        now = self.inherited[-1][0] if self.inherited else 0.0
        began = Began(new_run_name(), time.time() - now, self.origin)
        write_log(folder / JOURNAL, [*self.inherited, (now, began)])
        disk.save(folder / "settings.toml", msgspec.toml.encode(self.settings))
        return folder


def starting(site: Site, earlier: Path | None, stage: Stage | None) -> Outset:
    if not (earlier and stage):
        return Outset(site.settings)
    old = _same_robots(site, earlier)
    branch = branch_at(earlier, old.experiment, stage)
    experiment = inherit(old.experiment, site.settings.experiment, stage)
    origin = beginning(earlier).run, branch.survey
    return Outset(replace(site.settings, experiment=experiment), tuple(branch.journal), origin)


def resuming(site: Site, folder: Path, out: Path | None) -> Outset:
    if out:
        raise UserError("A resumed run keeps its folder. Leave out --out.")
    settings = _same_robots(site, folder)
    check_unfinished(folder)
    if settings.language != site.settings.language:  # the robots take it from the site
        raise UserError(
            f"The site's language settings are not those of {folder / 'settings.toml'}. "
            "Put them back, or start a new run with --from."
        )
    return Outset(settings)


def _same_robots(site: Site, run: Path) -> SiteSettings:
    settings = read_field_settings(run)
    if set(settings.robots) != set(site.settings.robots):
        raise UserError(f"{run} was run with {' and '.join(settings.robots)}. Give its site.")
    return settings

"""The checks on `--resume` and `--from`, which `sim` and `host` share."""

import json
from pathlib import Path

from lingodroids.errors import UserError
from lingodroids.host.agenda import Stage


def check_start(resume: Path | None, earlier: Path | None, stage: Stage | None) -> None:
    if resume and earlier:
        raise UserError("--resume carries a run on, and --from starts a new one. Give only one.")
    if (earlier is None) != (stage is None):
        raise UserError("--from and --stage go together. Give both.")


def check_unfinished(folder: Path) -> None:
    summary = folder / "summary.json"
    is_concluded = summary.is_file() and (folder / "report.html").is_file()
    if is_concluded and json.loads(summary.read_bytes())["complete"]:
        raise UserError(f"{folder} is complete. To play its stages again, use --from and --stage.")

"""What the operator can ask for, from the page or by typing."""

from typing import Annotated, Literal

import msgspec

from lingodroids.errors import UserError

MAX_NOTE = 2000

Verb = Literal["stop", "release", "start", "pause", "skip", "doors", "go", "note", "speed"]


class Command(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    verb: Verb
    text: Annotated[str, msgspec.Meta(max_length=MAX_NOTE)] = ""
    # What the sender saw, so that a late command cannot undo a newer stop or skip a second stage
    presses: int | None = None
    stage: int | None = None


def parse(line: str) -> Command:
    """Whatever a hurried hand has typed is the emergency stop."""
    first, _, rest = " ".join(line.split()).partition(" ")
    verb = first.lower()
    takes_text = verb in ("go", "note", "speed")
    if not (takes_text or (verb in ("release", "start", "pause", "skip", "doors") and not rest)):
        return Command("stop")
    if len(rest) > MAX_NOTE:
        raise UserError(f"That is over {MAX_NOTE} characters. Split it up.")
    return msgspec.convert({"verb": verb, "text": rest}, Command)

"""Asking the operator to do something, or to measure it."""

import math
import sys

from lingodroids.errors import UserError


def ask(prompt: str) -> str:
    print(prompt, file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        raise UserError("The input ended before the measurements. Run this in a terminal.")
    return line


def ask_number(prompt: str) -> float:
    while True:
        try:
            if math.isfinite(number := float(ask(prompt).replace(",", "."))):
                return number
        except ValueError:
            print("Type a number alone, such as 1.98.", file=sys.stderr)

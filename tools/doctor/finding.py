"""The outcome of one check."""

from typing import NamedTuple


class Finding(NamedTuple):
    part: str
    passed: bool
    text: str  # what was measured, or else the cause and the cure

    def __str__(self) -> str:
        return f"{'ok' if self.passed else 'FAIL':4}  {self.part:8}  {self.text}"


def judge(part: str, faults: dict[str, bool], healthy: str) -> Finding:
    """The first of the faults that is present, or else the healthy text."""
    fault = next((text for text, present in faults.items() if present), None)
    return Finding(part, fault is None, fault or healthy)

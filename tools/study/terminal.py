"""A comparison on standard output, as Markdown tables."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from lingodroids.host.comparison import Entrant, measured
from lingodroids.host.estimates import Estimate
from lingodroids.host.measures import NO_FIGURE, Unit

ACROSS = 3  # entrants in one table
UNFOLDED = 1000  # a width at which no row is broken in two


def print_table(heading: str, entrants: Sequence[Entrant], with_paper: bool) -> None:
    """Without the paper's figures, the entrants are differences."""
    for first in range(0, len(entrants), ACROSS):
        some = entrants[first : first + ACROSS]
        names = [each.name if with_paper else f"{each.name} {each.remark}" for each in some]
        columns = [Column(Text(name), justify="right") for name in names + ["Paper"] * with_paper]
        table = Table(heading, *columns, box=box.MARKDOWN)
        for key, measure in measured(some).items():
            cells = [_cell(each.estimates.get(key), measure.unit, not with_paper) for each in some]
            table.add_row(measure.name, *cells, *[measure.unit.show(measure.paper)] * with_paper)
        if table.rows:
            Console(width=UNFOLDED).print(table)


def _cell(estimate: Estimate | None, unit: Unit, is_difference: bool) -> str:
    if not estimate:
        return NO_FIGURE
    sign = "+" if is_difference else ""
    mean = unit.show(estimate.mean, sign)
    if estimate.deviation is not None and not is_difference:
        return f"{mean} ± {unit.number(estimate.deviation)}"
    return f"{mean} ({unit.span(estimate.interval, sign)})" if estimate.interval else mean

"""Tables on standard output."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table


def show(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    figures = (Column(title, justify="right") for title in header[1:])
    table = Table(header[0], *figures, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False).print(table, "")

"""What the `onecommon` commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

DATA = Path("data/onecommon")

Data = Annotated[
    Path, Parameter(help="The corpus: a folder from `onecommon fetch`, or a copy of one.")
]

"""What the reports share: their templates, and pictures for a page or for a paper."""

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

from lingodroids import disk

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DOTS_PER_INCH = 200  # sharp on a dense screen


def write_page(path: Path, template: str, **names: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    disk.save(path, environment.get_template(template).render(names).encode())


def data_url(figure: Figure) -> str:
    image = io.BytesIO()
    # Unlike SVG and PNG, WebP stays small however many links a map has.
    figure.savefig(image, format="webp", dpi=DOTS_PER_INCH, pil_kwargs={"quality": 88, "method": 2})
    return "data:image/webp;base64," + base64.b64encode(image.getvalue()).decode()


def save_for_print(figure: Figure, folder: Path, name: str) -> None:
    import matplotlib

    folder.mkdir(exist_ok=True)
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
        for suffix in ("svg", "pdf"):
            figure.savefig(folder / f"{name}.{suffix}", dpi=DOTS_PER_INCH)

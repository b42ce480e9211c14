import base64
import io
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from lingodroids.geometry import Pose
from lingodroids.host.ground import Ground
from lingodroids.host.journal import Note
from lingodroids.host.report import write_report
from lingodroids.host.scene import Backdrop
from lingodroids.host.summary import summarise

TRUTH = {
    "meetings": 3,
    "farthest_meeting_m": 1.234,
    "meetings_through_walls": 0,
    "closed_rooms": 4,
    "closed_rooms_reached": 3,
    "collisions": 0,
    "fastest_collision_m_per_s": None,
    "map_error_m": {"ann": 0.25, "bob": 0.5},
}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self._text = [], []
        self.feed(source)
        self.text = " ".join(" ".join(self._text).split())
        self.images = [attributes["src"] for tag, attributes in self.tags if tag == "img"]

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self._text.append(data)


@pytest.fixture
def report(tmp_path):
    def report(results, caption="A run", backdrop=None, truth=None):
        path = tmp_path / "report.html"
        summary = summarise(Ground(results, 1.5), 7500.0, 61.0, truth)
        write_report(path, results, summary, caption, backdrop)
        return Page(path.read_text(encoding="utf-8"))

    return report


def test_a_simulated_run_on_a_large_floor(report, journal, fold):
    faces = np.array([[-2, -2, 15, -2], [15, -2, 15, 29]], float)
    backdrop = Backdrop(faces, {"ann": Pose(), "bob": Pose(-20, 10, -np.pi / 2)})
    page = report(fold(journal), "Simulated: world office", backdrop, TRUTH)
    for expected in (
        "Simulated: world office",
        "6 language games and 7 go-to games in 2 h 5 min of their time (1 min 1 s by the clock)",
        "Initial go-to: met 2 of 3 (67%; 21-94%) 38 of 50 (76%)",
        "kuzo 1 1 2 of 2 (100%; 34-100%) pize 1 0 of 1",
        "This run 1 1 1 33.3% met; 95% interval 6.1 to 79.2%; chance",
        "Paper 16 6 7 2",
        "bob: How far is it from kuzo to pize ? ann: duka (a new word)",
        "after the doors opened",
        "ann: out of time 1",
        "Farthest apart at a meeting 1.23 m",
        "Map error of bob 0.50 m",
    ):
        assert expected in page.text
    addresses = [a[key] for _, a in page.tags for key in ("src", "href") if key in a]
    assert all(address.startswith("data:") for address in addresses)
    assert len(set(page.images)) == 9
    plan = Image.open(io.BytesIO(base64.b64decode(page.images[0].partition(",")[2])))
    assert plan.height / plan.width == pytest.approx(31 / 17, abs=0.1)


def test_a_field_run_is_as_complete_and_shows_odd_names_as_they_are(
    report, journal_with_names, fold
):
    names = ("<script>$\\a$", '"><u>&amp;', "$\\b$<u>")
    note = Note(75.0, "</td><script>alert(1)</script>")
    page = report(fold([*journal_with_names(*names), note], names[:2]), caption="</title><u>")
    assert f"1 min 15 s {note.text}" in page.text
    assert len(set(page.images)) == 9
    assert "only in simulation" not in page.text
    assert not {"script", "u"} & {tag for tag, _ in page.tags}
    assert all(name in page.text for name in names)


@pytest.mark.parametrize(
    ("records", "images", "expected"),
    [
        (0, 0, "This run has no games."),
        (5, 0, "This run has no survey of the first toponyms."),
        (6, 3, "This run has no survey of the imagined toponyms."),
        (15, 9, "before the doors opened"),
    ],
)
def test_a_run_cut_short_says_what_is_missing(report, journal, fold, records, images, expected):
    page = report(fold(journal[:records]))
    assert len(page.images) == images
    assert expected in page.text

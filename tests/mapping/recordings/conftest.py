import pytest

from lingodroids.errors import UserError
from lingodroids.mapping.recordings import Reporter, read_recording


class Listener(Reporter):
    def __init__(self):
        self.fractions, self.notes = [], ""

    def advance(self, fraction):
        self.fractions.append(fraction)

    def note(self, text):
        self.notes += text


@pytest.fixture
def listener():
    return Listener()


@pytest.fixture(scope="session")
def read():
    return lambda path, **options: list(read_recording(path, **options))


@pytest.fixture(scope="session")
def salvage():
    """The frames before the first fault, and its message, which is empty if there was none."""

    def salvage(path, **options):
        frames = []
        try:
            frames.extend(read_recording(path, **options))
        except UserError as error:
            return frames, str(error)
        return frames, ""

    return salvage

import hearing_signals
import numpy as np
import pytest


@pytest.fixture(scope="session")
def talk(require):
    """Debian's two hours of speech in five languages, and its music on hold."""
    folders = [*hearing_signals.VOICES, hearing_signals.MUSIC]
    for folder in folders:
        require(folder.is_dir(), folder)
    return np.concatenate([hearing_signals.joined(folder) for folder in folders])

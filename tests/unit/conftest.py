import os
from pathlib import Path

import pytest

from autograder.course import Course


@pytest.fixture(scope="session")
def course():
    return Course.load(Path(__file__).parents[2])


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and labelled answers, which is not ours to redistribute."""
    if "AUTOGRADER_SHARED" not in os.environ:
        pytest.skip("set AUTOGRADER_SHARED to run on the real files")
    return Path(os.environ["AUTOGRADER_SHARED"]).resolve()

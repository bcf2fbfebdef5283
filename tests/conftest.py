import os
import shutil

import pytest


def _missing(what):
    """Users may lack what a test needs; CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def data(pytestconfig):
    """The folder of outside test data, named by CHORDPATH_DATA."""
    folder = os.environ.get("CHORDPATH_DATA")
    if not folder:
        _missing("the data folder in CHORDPATH_DATA")
    return (pytestconfig.invocation_params.dir / folder).resolve(strict=True)


@pytest.fixture(scope="session")
def program():
    """Finds a system program by name."""
    return lambda name: shutil.which(name) or _missing(name)

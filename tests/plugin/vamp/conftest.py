import sys

import pytest

from chordpath_plugin.vamp.install import install


@pytest.fixture(scope="session")
def _folder(tmp_path_factory):
    """One for all tests, because the Python host remembers where it found a plugin."""
    # On Windows that host finds nothing in a folder whose name is not ASCII.
    name = "plug ins" if sys.platform == "win32" else "plug ins für Zoë"
    return tmp_path_factory.mktemp("vamp") / name


@pytest.fixture(autouse=True)
def folder(_folder, monkeypatch):
    """The only folder that hosts search, holding a fresh copy of the plugin and nothing else."""
    for path in _folder.glob("*"):
        path.unlink()
    install(_folder)
    monkeypatch.setenv("VAMP_PATH", str(_folder))
    return _folder

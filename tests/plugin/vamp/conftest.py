import pytest

from chordpath_plugin.vamp.install import install


@pytest.fixture(scope="session")
def _folder(tmp_path_factory):
    """One for all tests, because the Python host remembers where it found a plugin."""
    return tmp_path_factory.mktemp("vamp") / "plug ins für Zoë"


@pytest.fixture(autouse=True)
def folder(_folder, monkeypatch):
    """The only folder that hosts search, holding a fresh copy of the plugin and nothing else."""
    for path in _folder.glob("*"):
        path.unlink()
    install(_folder)
    monkeypatch.setenv("VAMP_PATH", str(_folder))
    return _folder

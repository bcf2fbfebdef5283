import pytest

from chordpath import som
from som_tunes import collection


@pytest.fixture(scope="session")
def tunes(tmp_path_factory):
    return collection(tmp_path_factory.mktemp("som") / "tunes", 8)


@pytest.fixture(scope="session")
def tune_map(tunes):
    return som.train(tunes)


@pytest.fixture(scope="session")
def map_file(tune_map, tmp_path_factory):
    path = tmp_path_factory.mktemp("som") / "tunes.som"
    tune_map.save(path)
    return path

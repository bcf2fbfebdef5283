import pytest

from training.synthesis.voicings import guitar_shapes


@pytest.mark.parametrize(
    ("root", "quality", "shape"),
    [
        (0, "maj", (48, 52, 55, 60, 64)),  # x32010
        (4, "min", (40, 47, 52, 55, 59, 64)),  # 022000
        (2, "maj", (50, 57, 62, 66)),  # xx0232
        (5, "maj", (41, 48, 53, 57, 60, 65)),  # 133211
        (9, "7", (45, 52, 55, 61, 64)),  # x02020
    ],
)
def test_the_search_finds_the_shapes_that_guitarists_use(root, quality, shape):
    assert shape in guitar_shapes(root, quality, root)[:3]

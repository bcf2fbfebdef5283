"""How a time signature is counted."""

Metre = tuple[int, int]


def felt_beats(metre: Metre) -> int:
    """Beats in a bar: 6/8 has two."""
    return metre[0] // 3 if metre[0] % 3 == 0 and metre[0] > 3 else metre[0]


def beat_quarters(metre: Metre) -> float:
    return 4 * metre[0] / metre[1] / felt_beats(metre)

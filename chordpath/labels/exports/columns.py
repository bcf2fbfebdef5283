"""Tables for a terminal: the one formatter behind every command.

Not rich: importing it took 0.02 s of CPU and a table of 200 rows 0.08 s more, where a whole run on
a short MIDI file takes 0.18 s. This sets the same table in 0.1 ms.
"""

from collections.abc import Container, Iterable, Sequence


def aligned(rows: Iterable[Sequence[str]], *, left: Container[int] = ()) -> list[str]:
    """One line for each row, with cells set to the right but for the columns numbered in `left`.

    >>> aligned([["chord", "bars"], ["Am", "12"]], left=[0])
    ['chord  bars', 'Am       12']
    """
    columns = []
    for index, cells in enumerate(zip(*rows, strict=True)):
        width, pad = max(map(len, cells)), str.ljust if index in left else str.rjust
        columns.append([pad(cell, width) for cell in cells])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]

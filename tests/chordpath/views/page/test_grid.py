from chordpath.views.page.grid import grid
from chordpath_core.decoding.form import Section
from small_songs import analysis_of, timeline_of


def test_lines_start_after_a_pickup_and_with_each_section():
    bars = [(0, "4/4", 1, 3), *((n, "4/4", 4) for n in range(1, 7)), (7, "6/8", 3)]
    sections = (Section(0, 10.4, "A"), Section(10.4, 14, "B"))
    song = analysis_of(["C", "G"], [0, 6.5, 14], "C", timeline_of(bars), known_sections=sections)
    found = grid(song)
    lines = [(line["section"], line["first"], line["stop"]) for line in found["lines"]]
    assert lines == [("", 0, 1), ("A", 1, 5), ("", 5, 6), ("B", 6, 8)]
    assert found["bars"][-1] == {"start": 12.5, "end": 14, "label": "7", "metre": "6/8"}
    assert found["beats"][:2] + found["beats"][-2:] == [0, 0.5, 12.5, 13.25]

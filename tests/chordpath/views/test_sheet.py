"""Sections and repeats, read back from the printed text as a player would read them."""

import re
from collections import Counter, defaultdict

import numpy as np
import pytest

from chordpath_core.decoding.form import Section
from small_songs import analysis_of, timeline_of

VERSE, CHORUS = "C Am F G C Am Dm G", "F G Em Am F G C C7"


def song(*sections, barred=True):
    """From texts like `A C F,G`: a letter, then bars of 2 s, with commas between their chords."""
    names, edges, form = [], [0.0], []
    for letter, *bars in map(str.split, sections):
        form.append(Section(edges[-1], edges[-1] + 2 * len(bars), letter))
        for chords in (bar.split(",") for bar in bars):
            names += chords
            edges += [edges[-1] + 2 * (n + 1) / len(chords) for n in range(len(chords))]
    timeline = timeline_of([(number + 1, "4/4", 4) for number in range(round(edges[-1] / 2))])
    return analysis_of(names, edges, "C", timeline if barred else None, known_sections=tuple(form))


def rows(chart):
    return [" ".join(row.split()) for row in chart.splitlines()[1:] if row]


def as_played(chart):
    """The name, starting time and lines of each section, with every repeat followed."""
    heading, _, body = chart.partition("\n\n")
    parts = defaultdict(list)
    for name, times, text in re.findall(r"\[(\w+)\] +([\d:,\s]+)\n([^[]*)", body):
        for play, time in enumerate(times.replace(",", " ").split(), 1):
            parts[name].append((name, time, lines_of(text, play)))
    order = re.findall(
        r"([A-Z]\d*)(?: x(\d+))?", heading.partition("Order:")[2].partition("Bars")[0]
    )
    played = [parts[name].pop(0) for name, count in order for _ in range(int(count or 1))]
    assert not any(parts.values())
    return played


def lines_of(text, play):
    def meant(ordinals):
        return str(play) in re.findall(r"\d+", ordinals)

    lines, repeat, most = [], 0, None
    for row in filter(None, re.sub(r"\n +\(", "  (", text).splitlines()):
        if cut := re.fullmatch(r"\((\S+) time: only the first (\d*) ?bars?\)", row):
            most = int(cut[2] or 1) if meant(cut[1]) else most
            continue
        cells = {bar.start(): bar[1].strip(" :") for bar in re.finditer(r"\|([^|]*)(?=\|)", row)}
        if re.match(r" *\d+[a-z]", row):
            changed = {column: bar for column, bar in cells.items() if bar}
            lines[-1].update(changed if meant(row.split()[0]) else {})
            continue
        only = re.search(r"\((\S+) time only\)", row)
        if only and not meant(only[1]):
            continue
        repeat = len(lines) if "|:" in row else repeat
        lines.append(cells)
        if closing := re.search(r":\| x(\d+)", row):
            lines += lines[repeat:] * (int(closing[1]) - 1)
    kept, count = [], 0
    for line in lines:
        kept.append(list(line.values())[: None if most is None else max(most - count, 0)])
        count += len(line)
    return list(filter(None, kept))


def test_each_section_is_printed_once_under_the_order_of_play():
    piece = song(f"A {VERSE}", f"A {VERSE}", f"B {CHORUS}", f"A {VERSE}")
    assert rows(piece.chart()) == [
        "Order: A x2, B, A",
        "[A] 0:00, 0:16, 0:48",
        "1 | C | Am | F | G |",
        "5 | C | Am | Dm | G |",
        "[B] 0:32",
        "17 | F | G | Em | Am |",
        "21 | F | G | C | C7 |",
    ]
    assert piece.chart(full=True).count("[A]") == 3


def test_a_small_difference_stands_under_its_bar_and_a_large_one_has_its_own_name():
    changed, other = VERSE.replace("Dm G", "D7 G"), "Cm Ab Fm G Cm Ab Bb G"
    piece = song(f"A {VERSE}", f"A {changed}", f"A {VERSE} C", f"A {VERSE[:-2]}", f"A {other}")
    assert rows(piece.chart())[:9] == [
        "Order: A x4, A2",
        "Bars marked 1st, 2nd... replace those above them, that time through.",
        "[A] 0:00, 0:16, 0:32, 0:50",
        "(4th time: only the first 7 bars)",
        "1 | C | Am | F | G |",
        "5 | C | Am | Dm | G |",
        "2nd | D7 |",
        "25 | C | (3rd time only)",
        "[A2] 1:04",
    ]
    assert "[Am]/ / / / | [D7]/ / / / | [G]/ / / / | (instead, the 2nd" in piece.chart("chordpro")
    for words in ("<small>2nd</small>", "<b>D7</b>", "4th time: only", "3rd time only"):
        assert words in piece.chart("html")


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        ("C F G Am " * 3, ["1 |: C | F | G | Am :| x3"]),
        ("C F G " * 3 + "Am", ["1 |: C | F | G :| x3", "10 | Am |"]),
        ("E " + "C F G Am " * 2, ["1 | E |", "2 |: C | F | G | Am :| x2"]),
        (f"{VERSE} {VERSE}", ["1 |: C | Am | F | G |", "5 | C | Am | Dm | G :| x2"]),
        ("C G C G", ["1 | C | G | C | G |"]),
    ],
)
def test_lines_follow_the_phrases_that_repeat(bars, expected):
    assert rows(song(f"A {bars}").chart()) == expected


def test_repeat_signs_are_in_every_format():
    piece = song("A" + " C F G Am" * 3)
    assert re.search(r"^\|: \[C\].* :\| x3$", piece.chart("chordpro"), re.MULTILINE)
    assert re.search('"bar opens".*"bar closes".*&times;3', piece.chart("html"))


def test_without_bars_the_sections_are_lettered_and_written_out():
    chart = song("A C F", "B G", "A C F", barred=False).chart()
    assert rows(chart)[:4] == ["Order: A, B, A", "[A] 0:00", "0:00 0:02", "C F"]
    assert chart.count("[A]") == 2


def random_form(random):
    """Sections made of repeated phrases, and played again with bars changed, cut or added."""
    pool = ["C", "F", "G7", "Am", "C,G", "Dm,G7"]

    def bars(count):
        return random.choice(pool, count).tolist()

    strains = {
        letter: [
            bar for _ in range(3) for bar in bars(random.integers(1, 7)) * random.integers(1, 4)
        ]
        for letter in "ABC"
    }
    for letter in random.choice(list(strains), random.integers(2, 14)):
        own = [bars(1)[0] if random.random() < 0.06 else bar for bar in strains[letter]]
        ending = random.choice([0, 0, 0, -2, -1, 1, 5])
        yield [letter, *(own[:ending] if ending < 0 else own + bars(ending))]


def test_following_the_repeats_gives_exactly_the_full_chart():
    signs = Counter()
    for seed in range(120):
        random = np.random.default_rng(seed)
        form, width = list(random_form(random)), int(random.choice([4, 4, 4, 2, 3, 8]))
        piece = song(*map(" ".join, form))
        short, full = (piece.chart(bars_per_line=width, full=full) for full in (False, True))
        assert as_played(short) == as_played(full), seed
        written = [
            [name[0], *(",".join(bar.replace(".", "").split()) for line in lines for bar in line)]
            for name, _, lines in as_played(full)
        ]
        assert written == form, seed
        for sign in (":|", "Bars marked", "time only", "only the first"):
            signs[sign] += sign in short
            assert sign not in full
    assert min(signs.values()) > 20

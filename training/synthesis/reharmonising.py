"""The same song with richer chords, as pop and jazz players would take it."""

from dataclasses import replace
from functools import cache

from numpy.random import Generator

from chordpath_core.model.network_emissions import BASS_DEGREES
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from training.synthesis.progressions import Change, Progression, choose, parse_chord

_COLOURS = {
    "maj": ("sus2", "sus2", "maj(9)", "maj(9)", "sus4", "sus4", "maj6", "maj(*3)"),
    "min": ("min7", "min7", "min(9)", "min7(11)", "sus4(b7)", "sus2", "min(*b3)"),
    "7": ("9", "sus4(b7)", "sus4(b7,9)", "13", "maj"),
    "min7": ("min9", "min7(11)", "sus4(b7)", "min"),
    "maj7": ("maj9", "maj(9)", "sus2"),
}
# A quality that is listed more than once is that much likelier.
_JAZZ_EXTENSIONS = {
    "maj7": "maj9 maj9 maj9 maj6 maj6 maj6(9) maj6(9) maj13 maj7(#11) maj9(#11) aug(7)",
    "maj6": "maj6(9) maj6(9) maj7",
    "min7": "min9 min9 min9 min9 min11 min11 min13",
    "min6": "min6(9) minmaj7 minmaj7(9)",
    "minmaj7": "minmaj7(9)",
    "hdim7": "hdim7 hdim7 hdim7(9)",
    "sus4(b7)": "sus4(b7,9) sus4(b7,9,13) sus4(b7,b9)",
    "7": "9 9 9 9 9 13 13 13 11 9(#11) 13(#11) 7(#11) 7(#9) 7(*5,b5) sus4(b7) sus4(b7,9)"
    " sus4(b7,9,13)",
}
_ALTERED_DOMINANTS = (
    "7(b9) 7(b9) 7(b9) 7(b9) 7(#9) 7(#9) 7(b13) 7(b9,13) 7(b9,#11) 7(b9,b13) 7(#9,b13) 7(*5,b5)"
    " aug(b7) aug(b7) aug(b7,9) aug(b7,b9) aug(b7,#9) sus4(b7,b9)"
)
_POP_EXTENSIONS = {
    "maj": "maj(9) maj(9) maj(9) sus2 sus2 sus4 maj6 maj6(9) maj(11) maj/3 maj/5",
    "min": "min7 min7 min(9) min(9) min9 min11 sus2 min/b3",
    "7": "9 sus4(b7) sus4(b7,9)",
    "min7": "min9 min11",
    "maj7": "maj9",
}
# What one long chord becomes in a player's hands, in equal parts.
_FIGURES = {
    "maj": (
        *("sus4 maj", "sus4 maj", "sus2 maj", "maj sus4", "maj sus2", "maj maj6", "maj maj7"),
        *("maj sus4 maj sus2", "sus4 maj sus2 maj", "sus2 maj sus4 maj", "maj maj sus4 maj"),
        *("maj maj7 7 7", "maj aug maj6 7", "maj(9) maj", "maj maj/3", "maj maj/7"),
    ),
    "min": ("sus2 min", "sus4 min", "min sus2 sus4 min", "min minmaj7 min7 min6", "min min7/b7"),
    "7": ("sus4(b7) 7", "sus4(b7,9) 7"),
}


def enriched(progression: Progression, random: Generator) -> Progression:
    """Plain triads given the sevenths, sixths and basses that a band would play."""
    share = random.uniform(0.2, 0.9)

    @cache
    def richer(chord: Chord, key: Key, _variant: int) -> Chord:
        if not chord.root or chord.quality not in ("maj", "min") or random.random() > share:
            return chord
        major_seventh = -1 <= chord.root.above("7").fifths - key.signature <= 5
        options = ["min7"] * 12 + ["min9", "min6", "min/b3", "min/5", "min7/b7", "hdim7"]
        if chord.quality == "maj":
            options = ["maj7"] * 7 + ["maj9", "maj(9)"] if major_seventh else ["7"] * 6 + ["9"]
            options += ["maj/3", "maj/3", "maj/5", "maj6", "maj/2" if major_seventh else "sus4(b7)"]
        return parse_chord(f"{chord.root}:{choose(random, options)}")

    pairs = zip(progression.chords, progression.keys, strict=True)
    return replace(progression, chords=[richer(*pair, int(random.integers(2))) for pair in pairs])


def coloured(progression: Progression, random: Generator) -> Progression:
    """As one player might take it, with notes added or suspended that no label names."""
    share = random.uniform(0.2, 0.9)

    @cache
    def taken(chord: Chord) -> Chord:
        if chord.quality not in _COLOURS or chord.bass_degree != "1" or random.random() > share:
            return chord
        return parse_chord(f"{chord.root}:{choose(random, _COLOURS[chord.quality])}")

    return replace(progression, chords=[taken(chord) for chord in progression.chords])


def with_pop_colours(song: Progression, random: Generator) -> Progression:
    """Added ninths, suspensions and sixths, the same each time that a chord returns."""
    share = random.uniform(0.1, 0.7)

    @cache
    def taken(chord: Chord) -> Chord:
        options = _POP_EXTENSIONS.get(chord.quality)
        if not options or chord.bass_degree != "1" or random.random() > share:
            return chord
        return _on(chord, choose(random, options.split()))

    return song.with_changes([Change(t, taken(chord), key) for t, chord, key in song.changes])


def with_figures(song: Progression, random: Generator) -> Progression:
    """Some long chords turned into figures such as C Csus4 C Csus2."""
    share, changes = random.uniform(0.15, 0.6), []
    beat = float(song.bars.beat_quarters[0])
    for (start, chord, key), end in zip(song.changes, song.edges[1:].tolist(), strict=True):
        figure = choose(random, _FIGURES.get(chord.quality, [""])).split()
        beats = (end - start) / beat / max(len(figure), 1)
        if figure and chord.bass_degree == "1" and beats % 1 == 0 and random.random() < share:
            for place, shape in enumerate(figure):
                changes.append(Change(start + place * beats * beat, _on(chord, shape), key))
        else:
            changes.append(Change(start, chord, key))
    return song.with_changes(changes)


def with_moving_bass(song: Progression, random: Generator) -> Progression:
    """Some chords over any other note, or held on while the bass moves under them."""
    share, changes = random.uniform(0.1, 0.35), song.changes
    for index, (start, chord, key) in enumerate(changes):
        if chord and random.random() < share:
            held = (index and random.random() < 0.5 and changes[index - 1].chord) or chord
            moved = Chord(held.root, held.quality, choose(random, BASS_DEGREES[1:]))
            changes[index] = Change(start, moved, key)
    return song.with_changes(changes)


def with_blues_colours(song: Progression, random: Generator) -> Progression:
    """Dominant sevenths as a pianist voices them in a blues, with a ninth or thirteenth."""
    colours = {root: choose(random, ["9", "9", "13", "7(13)", "7(13)"]) for root in range(12)}
    chords = [
        Chord(c.root, colours[c.root.pitch_class]) if c.root and c.quality == "7" else c
        for c in song.chords
    ]
    return replace(song, chords=chords)


def jazzed(song: Progression, random: Generator) -> Progression:
    """With sevenths, inserted ii-V's, tritone substitutes and extensions."""
    song = _with_approaches(_with_sevenths(song, random), random)
    richness = choose(random, [0.05, 0.15, 0.3, 0.5, 0.8])
    substitution, changes = choose(random, [0, 0, 0.1, 0.3]), []
    for (start, chord, key), after in zip(song.changes, _following(song), strict=True):
        resolves = chord.quality == "7" and _falls_a_fifth(chord, after)
        options = _JAZZ_EXTENSIONS.get(chord.quality)
        if resolves and random.random() < substitution:
            chord = _on(chord.transposed(6), "7")
        elif resolves and random.random() < (0.85 if after.quality.startswith("min") else 0.45):
            options = _ALTERED_DOMINANTS
        if options and chord.bass_degree == "1" and random.random() < richness:
            chord = _on(chord, choose(random, options.split()))
        changes.append(Change(start, chord, key))
    return song.with_changes(changes)


def _with_sevenths(song: Progression, random: Generator) -> Progression:
    share, changes = choose(random, [0.7, 0.95, 1]), []
    for (start, chord, key), after in zip(song.changes, _following(song), strict=True):
        if chord.root and chord.bass_degree == "1" and random.random() < share:
            degree = (chord.root.pitch_class - key.tonic.pitch_class) % 12
            rests = degree in ((0, 1, 3, 5, 8) if key.mode == "maj" else (1, 3, 8))
            dominant = key.scale == "blues" or (key.scale, degree) == ("mixolydian", 0)
            rests |= (key.scale, degree) in (("mixolydian", 10), ("dorian", 10))
            tonic_minor = degree == 0 and key.scale == "minor"
            options = {
                "maj": ["maj7", "maj7", "maj6"] if rests and not dominant else ["7"],
                "min": ["min7", "min6", "min"] if tonic_minor else ["min7"],
                "dim": ["hdim7" if _falls_a_fifth(chord, after) else "dim7"],
                "aug": ["aug(b7)"],
                "sus4": ["sus4(b7)"],
            }.get(chord.quality, [chord.quality])
            chord = _on(chord, choose(random, options))
        changes.append(Change(start, chord, key))
    return song.with_changes(changes)


def _with_approaches(song: Progression, random: Generator) -> Progression:
    """A long dominant gains its ii, and other long chords a way into the next."""
    share, changes = choose(random, [0, 0.2, 0.4, 0.7]), list[Change]()
    bar = 4 * song.metre[0] / song.metre[1]
    half = bar if song.metre[0] % 2 or bar < 3 else bar / 2
    ends = song.edges[1:].tolist()
    for change, after, end in zip(song.changes, _following(song), ends, strict=True):
        start, chord, key = change
        halves = (end - start) / half
        before = changes[-1].chord if changes else chord
        changes.append(change)
        if not (chord and after) or halves < 2 or halves % 1 or random.random() > share:
            continue
        second = "hdim7" if after.quality.startswith("min") else "min7"
        if chord.quality == "7" and _falls_a_fifth(chord, after):
            if not _falls_a_fifth(before, chord) and chord.root != key.tonic:
                changes[-1] = Change(start, _on(chord.transposed(7), second), key)
                changes.append(Change(start + halves // 2 * half, chord, key))
        elif halves >= 4:
            step = half * choose(random, [1, 1, 2] if halves >= 6 else [1])
            changes.append(Change(end - 2 * step, _on(after.transposed(2), second), key))
            changes.append(Change(end - step, _on(after.transposed(7), "7"), key))
        elif random.random() < 0.5:
            interval, shape = choose(random, [(7, "7"), (7, "7"), (1, "7"), (-1, "dim7")])
            changes.append(Change(end - half, _on(after.transposed(interval), shape), key))
    return song.with_changes(changes)


def _following(song: Progression) -> list[Chord]:
    return [*song.chords[1:], song.chords[-1]]


def _falls_a_fifth(chord: Chord, after: Chord) -> bool:
    return bool(chord.root and after.root and (chord.root.fifths - after.root.fifths) % 12 == 1)


def _on(chord: Chord, shape: str) -> Chord:
    return parse_chord(f"{chord.root}:{shape}")

"""The page that plays the music and follows it with the chords. Its script is in `static`."""

import json
from base64 import b64encode
from string import Template

from chordpath.views import chart_html, music
from chordpath.views.comparison import VERDICT_COLOURS, Comparison, compare
from chordpath.views.display import colour, engraved
from chordpath.views.html_page import document, static
from chordpath.views.sheet import lay_out
from chordpath.views.transposition import Capo, Transposition, transposition
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.io.files import PathName
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key

# MIDI note numbers: a bass that small speakers still sound, and the octave around middle C.
_LOWEST_BASS, _LOWEST_UPPER = 40, 55


def page(
    analysis: Analysis,
    reference: PathName | None,
    time: str,
    transpose: int,
    capo: Capo,
    *,
    with_music: bool,
) -> str:
    moved = transposition(analysis, transpose, capo)
    comparison = None if reference is None else compare(analysis, reference, time)
    sheet = lay_out(analysis, moved, roman=True)
    media_type, sound = _sound(analysis) if with_music else ("", b"")
    chords = _Chords(moved)
    data = {
        "duration": analysis.duration,
        "mediaType": media_type,
        "segments": _segments(analysis, moved, chords),
        "comparison": comparison and _comparison(comparison, analysis.key, chords),
        "chords": chords.descriptions,
    }
    body = Template(static("player.html")).substitute(
        heading=chart_html.heading(sheet),
        chart=chart_html.chart(sheet, clickable=True),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        sound=b64encode(sound).decode(),
    )
    return document(sheet.title, body, ["chart.css", "player.css"], ["sound.js", "player.js"])


class _Chords:
    """Numbers the chords, so that the page describes each only once."""

    def __init__(self, moved: Transposition) -> None:
        self._moved = moved
        self._numbers: dict[tuple[Chord, Key | None], int] = {}
        self.descriptions: list[dict[str, object]] = []

    def number(self, chord: Chord, key: Key | None) -> int:
        if (chord, key) not in self._numbers:
            self._numbers[chord, key] = len(self.descriptions)
            written = self._moved.chord(chord, key)
            self.descriptions.append(
                {
                    "name": engraved(written.name),
                    "notes": engraved(" ".join(map(str, written.notes))),
                    "colour": colour(written),
                    # Heard with the music, so never transposed.
                    "pitches": chord.voiced(_LOWEST_BASS, _LOWEST_UPPER),
                }
            )
        return self._numbers[chord, key]


def _segments(analysis: Analysis, moved: Transposition, chords: _Chords) -> list[dict[str, object]]:
    decoded = analysis.trace is not None  # a person's labels have no confidence
    return [
        {
            "start": round(segment.start, 3),
            "chord": chords.number(segment.chord, segment.key),
            "key": engraved(key.name) if (key := moved.key(segment.key)) else "",
            "numeral": engraved(segment.numeral or ""),
            "confidence": round(segment.confidence, 3) if decoded else None,
            "others": [
                (chords.number(chord, segment.key), round(share, 3))
                for chord, share in segment.runners_up
                if decoded
            ],
        }
        for segment in analysis.segments
    ]


def _comparison(comparison: Comparison, key: Key | None, chords: _Chords) -> dict[str, object]:
    return {
        "reference": [
            (round(start, 3), round(end, 3), chords.number(chord, key))
            for start, end, chord in comparison.reference
        ],
        "verdicts": [(round(a, 3), round(b, 3), verdict) for a, b, verdict in comparison.verdicts],
        "colours": VERDICT_COLOURS,
        "summary": comparison.summary,
    }


def _sound(analysis: Analysis) -> tuple[str, bytes]:
    """A media type and an audio file, or "notes" and rows of four floats, or nothing."""
    kind = music.kind_of(analysis)
    if kind == "recording" and analysis.source:
        from chordpath.views.recording import playable

        return playable(analysis.source, analysis.duration)
    if kind == "notes":
        return kind, music.timed_notes(analysis).astype("<f4").tobytes()
    return "", b""

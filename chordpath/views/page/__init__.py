"""The page that plays the music, follows it with the chords, and lets them be corrected.

This package makes the data that the page holds. Its script and style are in `static/page`.
"""

import hashlib
import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import replace
from html import escape
from string import Template

from chordpath.views import HIGHEST_CAPO, INSTRUMENTS, music
from chordpath.views.comparison import VERDICT_COLOURS, Comparison, compare
from chordpath.views.diagrams import diagram
from chordpath.views.display import engraved, title_of
from chordpath.views.html_page import document, static
from chordpath.views.page.chord_tables import (
    chord_tables,
    common_shapes,
    encoded,
    key_name,
    on_each_root,
)
from chordpath.views.page.commands import saving
from chordpath.views.page.grid import DIGITS, grid
from chordpath.views.transposition import Capo, transposition
from chordpath_core.decoding.analysis import Segment, Transcription
from chordpath_core.io.files import PathName
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.pitch import PitchName, degree_semitones
from chordpath_core.theory.printed_numerals import printed_numeral

_SOUND = "<the sound>"  # holds its place; in a title or a name, the bracket would be escaped
_STYLES = ("base.css", "page/player.css", "page/chart.css")
# In this order: each may use at once what those before it define.
_SCRIPTS = (
    *("common", "chords", "edits", "reference", "sound", "transport", "timeline", "overview"),
    *("chart", "diagrams", "panel", "picker", "saving", "controls"),
)


def page(
    analysis: Transcription,
    *,
    reference: PathName | None = None,
    time: str = "seconds",
    transpose: int = 0,
    capo: Capo = 0,
    roman: bool = False,
    with_music: bool = True,
    options: Mapping[str, object] | None = None,
) -> list[bytes]:
    """The HTML file in pieces, so that an hour of sound is not copied with the text around it.

    `options` are the command line's for this analysis, which the commands shown must repeat.
    """
    transposition(analysis, transpose, capo)  # refuses what is not a shift or a fret
    comparison = None if reference is None else compare(analysis, reference, time)
    media_type, sound = _sound(analysis) if with_music else ("", b"")
    key, title, tempo = analysis.key, title_of(analysis), analysis.tempo_bpm
    readings = {chord for s in analysis.segments for chord in (s.chord, *dict(s.runners_up))}
    truths = filter(None, comparison.reference.values if comparison else ())
    shapes = common_shapes(sorted({*readings, *truths}, key=str))
    segments = [_segment(segment, segment.key or key) for segment in analysis.segments]
    data = {
        # Corrections are kept under this, so they stay with these very chords.
        "id": hashlib.sha256(_as_json([title, analysis.duration, segments]).encode()).hexdigest(),
        "duration": round(analysis.duration, DIGITS),
        "mediaType": media_type,
        "key": key_name(key),
        "facts": [f"Tempo: {tempo:.0f} bpm", "Time: {}/{}".format(*analysis.metre)]
        if tempo and analysis.metre
        else ["No steady beat"],
        "segments": segments,
        "sections": [{"start": s.start, "end": s.end, "label": s.label} for s in analysis.sections],
        **grid(analysis),
        "reference": comparison and _reference(comparison),
        "tables": chord_tables(shapes, [key, *(s.key or key for s in analysis.segments)]),
        "settings": {"transpose": int(transpose), "capo": str(capo), "roman": roman},
        "highestCapo": HIGHEST_CAPO,
        "easiestCapos": [transposition(analysis, shift, "auto").capo for shift in range(12)],
        "saving": saving(analysis.file_name, options or {}),
    }
    body = Template(static("page/player.html")).substitute(
        title=escape(title or "Chords"),
        data=_as_json(data),
        drawings=_drawings([*shapes, *readings]),
        sound=_SOUND,
    )
    text = document(title, body, _STYLES, [f"page/{name}.js" for name in _SCRIPTS])
    before, after = (half.encode(errors="replace") for half in text.split(_SOUND))
    return [before, b64encode(sound), after]


def _as_json(data: object) -> str:
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _segment(segment: Segment, key: Key | None) -> object:
    readings = [(segment.chord, segment.confidence, segment.numeral or "")]
    readings += [(chord, share, printed_numeral(chord, key)) for chord, share in segment.runners_up]
    rows = [(encoded(chord), round(share, 3), engraved(text)) for chord, share, text in readings]
    return round(segment.start, DIGITS), key_name(key), rows, segment.given


def _reference(comparison: Comparison) -> dict[str, object]:
    return {
        "spans": [
            {
                "start": round(start, DIGITS),
                "end": round(end, DIGITS),
                "chord": encoded(chord or NO_CHORD),
                "scored": chord is not None,
            }
            for start, end, chord in comparison.reference
        ],
        "colours": VERDICT_COLOURS,
        "summary": comparison.summary,
    }


def _drawings(chords: Iterable[Chord]) -> str:
    """The diagrams of each shape on every root. They are so alike that they pack to very little."""
    shapes = sorted({replace(chord, root=PitchName(0)) for chord in chords if chord}, key=str)
    table: dict[str, dict[str, dict[int, list[str]]]] = {each: {} for each in INSTRUMENTS}
    for shape in shapes:
        bass, transposed = degree_semitones(shape.bass_degree), on_each_root(shape)
        for instrument, qualities in table.items():
            drawn = [diagram(chord, instrument) for chord in transposed]
            qualities.setdefault(shape.quality, {})[bass] = drawn
    return b64encode(zlib.compress(json.dumps(table).encode())).decode()


def _sound(analysis: Transcription) -> tuple[str, bytes]:
    """A media type and an audio file, or "notes" and rows of four floats, or nothing."""
    kind = music.kind_of(analysis)
    if kind == "recording" and analysis.source:
        from chordpath.views.page.recording import playable

        return playable(analysis.source, analysis.duration)
    if kind == "notes":
        return kind, music.timed_notes(analysis).astype("<f4").tobytes()
    return "", b""

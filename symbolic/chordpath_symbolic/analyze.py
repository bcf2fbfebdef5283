"""From a table of notes to a Transcription."""

from dataclasses import replace

import numpy as np

from chordpath_core.decoding.analysis import Transcription
from chordpath_core.decoding.decoder import decode
from chordpath_core.decoding.hints import NO_HINTS, Hints
from chordpath_core.errors import ChordpathError
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import ModelSource, load_model
from chordpath_core.theory.vocabulary import VocabularySource
from chordpath_core.threads import one_thread
from chordpath_symbolic.features.frames import note_frames
from chordpath_symbolic.hinted_bars import with_hinted_bars
from chordpath_symbolic.notes import NoteTable

_SHORTEST_SECONDS = 0.001  # even an empty piece has one segment, of "no chord"


@one_thread()
def analyze_notes(
    table: NoteTable,
    *,
    model: ModelSource = None,
    vocabulary: VocabularySource | None = None,
    hints: Hints = NO_HINTS,
) -> Transcription:
    loaded = load_model(model, default="score" if table.notated else "midi")
    if loaded.features == "nnls":
        raise ChordpathError("the model is for recordings, and this is a MIDI file or a score")
    table = with_hinted_bars(table, hints)
    if len(table.notes):
        frames = note_frames(table, for_network=loaded.features == "notes")
    else:
        seconds = max(float(table.timeline.to_seconds(table.end)), _SHORTEST_SECONDS)
        frames = Frames(
            np.array([0, seconds]), np.zeros((1, 12)), np.ones(1, bool), timeline=table.timeline
        )
        loaded = load_model("textbook")
    return replace(decode(frames, loaded, vocabulary, hints=hints), title=table.title)

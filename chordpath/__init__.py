"""Name the chords in recordings, MIDI files and scores.

Each name is imported when first used, so that `import chordpath` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from chordpath.version import __version__

__all__ = [
    "Analysis",
    "Chord",
    "ChordpathError",
    "Key",
    "LiveAudio",
    "LiveMidi",
    "Section",
    "Segment",
    "__version__",
    "analyze",
    "analyze_many",
    "annotate",
    "arrays",
    "evaluate",
    "hmm",
    "load",
    "register",
    "som",
    "train",
]

# No module may be named like one of these: importing it would replace the function.
_HOMES = {
    "Analysis": "chordpath.result",
    "Chord": "chordpath_core.theory.chord",
    "ChordpathError": "chordpath_core.errors",
    "Key": "chordpath_core.theory.key",
    "LiveAudio": "chordpath.live",
    "LiveMidi": "chordpath.live",
    "Section": "chordpath_core.decoding.form",
    "Segment": "chordpath_core.decoding.analysis",
    "analyze": "chordpath.api",
    "analyze_many": "chordpath.batch.many",
    "annotate": "chordpath.annotation",
    "evaluate": "chordpath.labels.evaluation",
    "load": "chordpath.api",
    "register": "chordpath.annotation",
    "train": "chordpath.trainer",
}
_MODULES = ("arrays", "hmm", "som")

if TYPE_CHECKING:
    from chordpath import arrays, hmm, som
    from chordpath.annotation import annotate, register
    from chordpath.api import analyze, load
    from chordpath.batch.many import analyze_many
    from chordpath.labels.evaluation import evaluate
    from chordpath.live import LiveAudio, LiveMidi
    from chordpath.result import Analysis
    from chordpath.trainer import train
    from chordpath_core.decoding.analysis import Segment
    from chordpath_core.decoding.form import Section
    from chordpath_core.errors import ChordpathError
    from chordpath_core.theory.chord import Chord
    from chordpath_core.theory.key import Key
else:  # hidden from type checkers, which would take any misspelt name for an export

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return import_module(f"{__name__}.{name}")
        if name in _HOMES:
            return getattr(import_module(_HOMES[name]), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)

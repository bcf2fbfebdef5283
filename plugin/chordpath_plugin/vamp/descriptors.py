"""What the plugin tells hosts about itself. The build turns this into C, .cat and .n3 files.

The build has only the standard library, so a few facts of the analysis are restated here, and
tests hold them to their sources.
"""

import sys
import zlib
from pathlib import Path
from typing import Literal, NamedTuple

LIBRARY, IDENTIFIER = "chordpath", "chords"
KEY = f"{LIBRARY}:{IDENTIFIER}"
NAME = "chordpath"
DESCRIPTION = "Names the chords, keys and Roman numerals of a recording, and finds its bars."
RIGHTS = "MIT licence"
CATEGORY = "Key and Tonality"
VERSION = 1  # rises when the messages in channel.py change

BUILT = Path(__file__).with_name("built")
LAUNCHER_SUFFIX = ".worker"
OWN_MODEL, OWN_VOCABULARY = "chordpath-model.npz", "chordpath-vocabulary.txt"
ERROR_PREFIX = "chordpath error: "
MAX_CHANNELS = 64
FRAME_RATE = 11_025 / 1024


class Parameter(NamedTuple):
    identifier: str
    name: str
    description: str
    default: float
    lowest: float = 0
    highest: float = 1
    step: float = 0  # 0 for any value in the range
    choices: tuple[str, ...] = ()
    unit: str = ""


class Output(NamedTuple):
    identifier: str
    name: str
    description: str
    timing: Literal["instants", "regions", "frames"]
    bins: tuple[str, ...] = ()
    extents: tuple[int, int] | None = None
    whole_numbers: bool = False
    unit: str = ""
    meaning: str = ""  # a class of the Audio Features ontology


def _choice(identifier: str, name: str, description: str, choices: tuple[str, ...]) -> Parameter:
    return Parameter(identifier, name, description, 0, 0, len(choices) - 1, 1, choices)


_FROM_C = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_MAJOR_TONICS = ("C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B")
_MINOR_TONICS = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B")
_MODES = ("dorian", "mixolydian", "lydian", "phrygian", "blues")
# Majors and minors come first, so that their numbers are those of the `key` output.
_KEYS = (
    *(f"{tonic} major" for tonic in _MAJOR_TONICS),
    *(f"{tonic} minor" for tonic in _MINOR_TONICS),
    *(f"{tonic} {scale}" for scale in _MODES for tonic in _FROM_C),
)
_METRES = ("2/4", "3/4", "4/4", "5/4", "2/2", "3/8", "6/8", "7/8", "9/8", "12/8")
AUTOMATIC = "automatic"

# The first seven are Chordino's. Audacity shows two choices as a tick box, so such a parameter is
# named for its second choice.
PARAMETERS = (
    Parameter(
        "useNNLS",
        "Remove overtones (NNLS)",
        "When off, every partial counts as a note.",
        default=1,
        step=1,
    ),
    Parameter(
        "rollon",
        "Bass noise threshold",
        "The share of each frame's energy that is dropped from the bottom of its spectrum.",
        default=1,
        highest=5,
        step=0.5,
        unit="%",
    ),
    _choice(
        "tuningmode",
        "Local tuning",
        "One tuning for the whole recording, or one that follows a drift.",
        ("global", "local"),
    ),
    Parameter(
        "whitening",
        "Spectral whitening",
        "At 0 loud and soft registers stay as they are; at 1 they are evened out.",
        default=1,
    ),
    Parameter(
        "s",
        "Spectral shape",
        "The strength that is expected of each harmonic, relative to the one below.",
        default=0.7,
        lowest=0.5,
        highest=0.9,
    ),
    Parameter(
        "boostn",
        "Boost no chord",
        "Higher values turn more doubtful passages into N. At 0.1 the model decides.",
        default=0.1,
    ),
    _choice(
        "usehartesyntax",
        "Harte labels",
        "Lead-sheet names such as Am7/C, or Harte labels such as A:min7/b3.",
        ("lead sheet", "Harte"),
    ),
    _choice(
        "vocabulary",
        "Vocabulary",
        f"The chords to choose among. {OWN_VOCABULARY} is your own file beside the plugin.",
        ("default", "majmin", "sevenths", "full", OWN_VOCABULARY, "extended"),
    ),
    _choice(
        "model",
        "Model",
        f"What judges the chords. {OWN_MODEL} is your own file beside the plugin.",
        ("default", "textbook", "templates", "prefiltered", OWN_MODEL),
    ),
    _choice("key", "Key", "The key throughout, if you know it.", (AUTOMATIC, *_KEYS)),
    Parameter(
        "tempo",
        "Tempo",
        "The felt beat, roughly: in 6/8, the dotted quarter. At 0 it is found.",
        default=0,
        highest=400,
        step=1,
        unit="bpm",
    ),
    _choice("metre", "Metre", "The time signature, if you know it.", (AUTOMATIC, *_METRES)),
)

_FROM_A = _FROM_C[9:] + _FROM_C[:9]  # as the NNLS Chroma plugin orders its bins
_ROW_SUFFIXES = ("", "7", "maj7", "m", "m7", "dim", "aug")
POSTERIOR_ROWS = (*(root + suffix for root in _FROM_C for suffix in _ROW_SUFFIXES), "N")

# The first four are Chordino's.
OUTPUTS = (
    Output(
        "simplechord",
        "Chords",
        "The start of each chord, and an N at the end of the audio.",
        "instants",
        meaning="ChordSegment",
    ),
    Output(
        "chordnotes",
        "Chord notes",
        "Each chord as notes: its bass below middle C, and its own notes above.",
        "regions",
        bins=("pitch",),
        extents=(0, 127),
        whole_numbers=True,
        unit="MIDI units",
        meaning="Note",
    ),
    Output(
        "harmonicchange",
        "Harmonic change",
        "The probability that a new chord starts with each frame.",
        "frames",
        bins=("probability",),
        extents=(0, 1),
    ),
    Output(
        "loglikelihood",
        "Log score of the chord",
        "How well each frame fits the chord that was chosen, as a natural logarithm.",
        "frames",
        bins=("log score",),
    ),
    Output(
        "chordregions",
        "Chord regions",
        "Each chord with its duration, and the chance that it is right.",
        "regions",
        bins=("confidence",),
        extents=(0, 1),
        meaning="ChordSegment",
    ),
    Output(
        "numerals",
        "Roman numerals",
        "The start of each chord as a numeral, with the key's tonic wherever the key changes.",
        "instants",
    ),
    Output(
        "key",
        "Key",
        "Each key and scale with its duration: 1 to 12 are C to B major, and 13 to 24 the minors.",
        "regions",
        bins=("key",),
        extents=(1, 24),
        whole_numbers=True,
        meaning="KeySegment",
    ),
    Output(
        "beats",
        "Bars and beats",
        "Each beat, labelled with its bar and its place in it. Empty without a steady beat.",
        "instants",
        meaning="Beat",
    ),
    Output(
        "chroma",
        "Treble chroma",
        "The strength of each pitch class in the middle and upper range.",
        "frames",
        bins=_FROM_A,
        meaning="Chromagram",
    ),
    Output(
        "basschroma",
        "Bass chroma",
        "The strength of each pitch class in the bass.",
        "frames",
        bins=_FROM_A,
        meaning="Chromagram",
    ),
    Output(
        "posteriors",
        "Chord probabilities",
        "The probability of each chord, given the whole recording. Others count as the nearest.",
        "frames",
        bins=POSTERIOR_ROWS,
        extents=(0, 1),
    ),
    Output(
        "tuning",
        "Tuning",
        "The frequency of the A above middle C.",
        "instants",
        bins=("frequency",),
        unit="Hz",
    ),
    Output(
        "metre",
        "Metre and tempo",
        "Each time signature with its duration and its tempo. Empty without a steady beat.",
        "regions",
        bins=("tempo",),
        unit="bpm",
    ),
    Output(
        "sections",
        "Sections",
        "The form, with the same letter and number for each repeat of a section.",
        "regions",
        bins=("section",),
        whole_numbers=True,
        meaning="StructuralSegment",
    ),
)

# All that a library and a worker must agree on. Upgrading the package leaves the library as it was.
FINGERPRINT = zlib.crc32(
    repr(
        [
            VERSION,
            *((parameter.identifier, parameter.choices) for parameter in PARAMETERS),
            *((output.identifier, output.timing, output.bins) for output in OUTPUTS),
        ]
    ).encode()
)


def library_name(platform: str = sys.platform) -> str:
    return LIBRARY + {"darwin": ".dylib", "win32": ".dll"}.get(platform, ".so")

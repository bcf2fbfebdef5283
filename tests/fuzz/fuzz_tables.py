"""Fuzz the readers of text tables and of models: only our own error may come out.

pip install atheris
python tests/fuzz/fuzz_tables.py labels|vocabulary|transitions|chroma|model -max_total_time=60
"""

import io
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["chordpath", "chordpath_core", "chordpath_plugin"]):
    import numpy as np

    from chordpath.labels import exports
    from chordpath.labels import reading as labels
    from chordpath.labels.evaluation import evaluate
    from chordpath.result import public
    from chordpath_core.decoding import decoder
    from chordpath_core.errors import ChordpathError
    from chordpath_core.model import model, transition_tables, transitions
    from chordpath_core.model.frames import Frames
    from chordpath_core.theory import vocabulary
    from chordpath_core.theory.timeline import Bars, Timeline
    from chordpath_plugin.analyze import analyze_features
    from chordpath_plugin.features.chroma_csv import read_chroma

BARS = Bars(
    np.array([0.0, 8]), np.array([1, 2]), np.array([4, 4]), np.array([2, 2]), np.zeros(2), 16
)
TIMELINE = Timeline(np.array([0.0, 2]), np.array([0.0, 1]), BARS)
FRAMES = Frames(
    np.arange(9.0), np.random.default_rng(0).random((8, 12)), np.zeros(8, bool), timeline=TIMELINE
)
TEXTBOOK = model.load_model("textbook")
ANALYSIS = decoder.decode(FRAMES, TEXTBOOK)
SEPARATOR = b"\n--\n"


def use_labels(path):
    with suppress(ChordpathError):
        labels.read_keys(path)
    evaluate(path, path)
    evaluate(path, ANALYSIS)
    analysis = public(ANALYSIS).with_labels(path)
    for format in exports.EXTENSIONS:
        exports.render(analysis, format)


def use_vocabulary(path):
    decoder.decode(FRAMES, TEXTBOOK, vocabulary.load_vocabulary(path))


def use_transitions(path):
    decoder.decode(FRAMES, TEXTBOOK.with_transitions(transition_tables.read_transitions(path)))


def use_chroma(path):
    heard = read_chroma(path, "C")
    if heard.duration < 60:  # hours are allowed, but would slow the search
        analyze_features(heard, model=TEXTBOOK)


def chroma_seeds(_):
    named = b"time,C,C#,D,Eb,E,F,F#,G,Ab,A,Bb,B\n"
    return [
        named + b"".join(time + b",1,0,.5" * 4 + b"\n" for time in (b"0", b"0.1", b"0.2")),
        b"".join(start + b",2,0,1e-3" * 8 + b"\n" for start in (b'"a.wav",0.0', b",0.5")),
    ]


def use_model(path):
    """A changed archive rarely passes its checksums, so the members are fuzzed and then packed."""
    data = path.read_bytes()
    if not data.startswith(b"PK"):
        parts = data.split(SEPARATOR)
        with zipfile.ZipFile(path, "w") as archive:
            for name, member in dict(zip(parts[::2], parts[1::2], strict=False)).items():
                archive.writestr(name[:40].decode("latin-1").lstrip("\0") or "empty", member)
    loaded = model.load_model(path)
    if loaded.features == "chroma":
        decoder.decode(FRAMES, loaded)


def model_seeds(folder):
    matrix = transitions.TransitionMatrix(TEXTBOOK.chords[-3:], np.full((3, 3), 1 / 3))
    TEXTBOOK.with_transitions(matrix).save(folder / "seed.npz")
    packed = (folder / "seed.npz").read_bytes()
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        parts = [
            part for name in archive.namelist() for part in (name.encode(), archive.read(name))
        ]
    return [packed, SEPARATOR.join(parts)]


TARGETS = {
    "labels": (
        use_labels,
        lambda _: [
            b"0\t1.5\tA:min7(*5,11)/b3\n1.5\t3\tX\n4\t5\tBb/C\n",
            b"Title\nTime,Value,Duration,Label\n0:01.5,0,2,F#m7b5\n",
            b'"a.wav",0.0,1,"Am"\n,1,1,"N"\n',
        ],
    ),
    "vocabulary": (use_vocabulary, lambda _: [b"Chords\nC:maj, Am7; min7/b3\nsus4(b7,9) N\n"]),
    "transitions": (use_transitions, lambda _: [b",C,Am,N\nC,1,2,0\nAm,0.5,0.5,0\nN,0,1,1e3\n"]),
    "chroma": (use_chroma, chroma_seeds),
    "model": (use_model, model_seeds),
}


def main(target, *flags):
    use, seeds = TARGETS[target]
    with tempfile.TemporaryDirectory() as scratch:
        path, corpus = Path(scratch, "input"), Path(scratch, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(seeds(Path(scratch))):
            (corpus / str(number)).write_bytes(seed)

        def try_one(data):
            path.write_bytes(data)
            with suppress(ChordpathError):
                use(path)

        atheris.Setup([sys.argv[0], str(corpus), *flags], try_one)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])

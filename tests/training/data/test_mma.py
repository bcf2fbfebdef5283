import numpy as np

from training.data import mma
from training.data.corpus import Corpus
from training.synthesis import idioms


def test_a_style_plays_its_charts_in_its_own_metre(tmp_path, program, monkeypatch):
    program("mma")
    (tmp_path / "mma-training-styles.txt").write_text("casio/jazzwaltz\n")
    monkeypatch.setattr(
        mma, "progression", lambda kind, corpus, random, _: idioms.jazz_tune(random)
    )
    corpus, random = Corpus(tmp_path, tmp_path / "cache"), np.random.default_rng(0)
    mma.prepare(corpus, charts_a_style=3)
    takes = mma.takes_in(*mma.kept_files(corpus))
    assert [take.song.metre for take in takes] == [(3, 4)] * 3
    for take in takes:
        notes = mma.played(take, random).table.notes
        chords = [take.song.chords[n] for n in take.song.index_at(notes["onset"] + 0.1)]
        own = [p % 12 in c.pitch_classes for p, c in zip(notes["pitch"], chords, strict=True)]
        assert np.mean(own) > 0.9
        assert len(mma.drum_strokes(take)[0]) > len(take.song.bars.starts)

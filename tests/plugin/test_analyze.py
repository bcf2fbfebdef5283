import subprocess
from dataclasses import replace
from pathlib import Path

import mir_eval
import numpy as np
import pytest

import chordpath
from chordpath_core.errors import ChordpathError
from chordpath_core.model.model import load_model
from chordpath_plugin.analyze import analyze_audio, analyze_features
from chordpath_plugin.features.extractor import FeatureExtractor
from chordpath_plugin.features.nnls import ChromaSettings
from chordpath_plugin.io.decode import read_blocks
from sounds import PROGRESSION, RATE, labels, progression, write_wav

MUSIC = progression()
SONG = Path(__file__).parents[2] / "examples/music/song.ogg"


@pytest.mark.parametrize("model", [None, "textbook"])
def test_a_file_an_array_and_a_stream_of_blocks_agree(tmp_path, model):
    path = write_wav(tmp_path / "song.wav", MUSIC)
    samples = np.round(MUSIC * 32767).astype(np.int16)
    extractor = FeatureExtractor(RATE)
    for block in np.array_split(samples, 50):
        extractor.feed(block)
    from_file = analyze_audio(path, model=model)
    assert labels(from_file) == PROGRESSION
    assert from_file.tuning_hz == pytest.approx(440, abs=1)
    for other in (
        analyze_audio((samples, RATE), model=model),
        analyze_features(extractor.finish(), model=model),
    ):
        assert labels(other) == PROGRESSION
        ends = [segment.end for segment in other.segments]
        assert ends == pytest.approx([segment.end for segment in from_file.segments], abs=1e-4)


@pytest.mark.parametrize("model", [None, "textbook"])
@pytest.mark.parametrize("cents", [-40, 40])
def test_out_of_tune_gives_the_same_chords(model, cents):
    music = progression(semitones=cents / 100)
    assert labels(analyze_audio((music, RATE), model=model)) == PROGRESSION


@pytest.mark.parametrize("cents", [-40, 40])
def test_a_band_played_back_out_of_tune_keeps_its_chords(cents):
    blocks = list(read_blocks(SONG))
    samples, rate = np.hstack([samples for samples, _ in blocks]), blocks[0][1]
    speed = 2 ** (cents / 1200)
    in_tune, detuned = (
        analyze_audio((samples, rate * factor), vocabulary="majmin") for factor in (1, speed)
    )
    assert labels(detuned) == labels(in_tune)
    assert detuned.tuning_hz == pytest.approx(in_tune.tuning_hz * speed, abs=1)


def test_silence_is_no_chord():
    first, *_, last = analyze_audio((np.pad(MUSIC, 2 * RATE), RATE)).segments
    assert (str(first.chord), first.start, first.end) == ("N", 0, pytest.approx(2, abs=0.05))
    assert (str(last.chord), last.start) == ("N", pytest.approx(8, abs=0.25))
    assert labels(analyze_audio((np.zeros(RATE), RATE))) == ()


@pytest.mark.parametrize("seed", range(12))
def test_segments_are_gap_free(seed):
    random = np.random.default_rng(seed)
    sound = np.tile(MUSIC, 2)[: int(len(MUSIC) * 2 / 2.5**seed) + 1]
    sound = sound * np.repeat(random.random(200) > 0.3, 3000)[: len(sound)]
    segments = analyze_audio((sound, RATE)).segments
    assert [s.start for s in segments] == [0, *(s.end for s in segments[:-1])]
    assert all(segment.end > segment.start for segment in segments)
    assert segments[-1].end == pytest.approx(len(sound) / RATE)


def test_a_model_of_notes_is_refused():
    with pytest.raises(ChordpathError, match="not audio"):
        analyze_audio((MUSIC, RATE), model=replace(load_model("textbook"), features="notes"))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("same.wav", ""),
        ("copy.mp3", ""),
        ("copy.m4a", ""),
        ("telephone.wav", "-ar 8000"),
        ("surround.flac", "-ac 6"),
        ("quiet.wav", "-af volume=-50dB"),
        ("one-sided.wav", "-af pan=stereo|c1=c0"),
    ],
)
def test_the_textbook_model_on_bach(data, program, tmp_path, name, options):
    source = data / "bach-bwv846/bars-1-4.wav"
    command = [program("ffmpeg"), "-v", "error", "-i", source, *options.split(), tmp_path / name]
    subprocess.run(command, check=True)
    analysis = analyze_audio(tmp_path / name, model="textbook")
    assert labels(analysis) == ("C:maj", "D:min", "G:maj", "C:maj")
    scores = mir_eval.chord.evaluate(
        *mir_eval.io.load_labeled_intervals(str(source.with_suffix(".lab"))),
        np.array([[segment.start, segment.end] for segment in analysis.segments]),
        [str(segment.chord) for segment in analysis.segments],
    )
    assert scores["majmin"] >= 0.93


@pytest.mark.parametrize("changes", [{"whitening": 0}, {"whitening": 0.5}, {"use_nnls": False}])
def test_settings_that_rescale_the_chroma_keep_most_chords(changes):
    analysis = analyze_audio(SONG, settings=ChromaSettings(**changes))
    assert chordpath.evaluate(SONG.with_suffix(".lab"), analysis)["majmin"] > 70

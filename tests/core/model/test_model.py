import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from chordpath import ChordpathError
from chordpath_core.model import network
from chordpath_core.model.emissions import Gaussians, Network
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import SHIPPED_FOLDER, Decoding, Model, load_model
from chordpath_core.model.transitions import TransitionMatrix
from chordpath_core.theory.vocabulary import load_vocabulary

TRIADS = load_vocabulary("majmin")
LAYOUT = network.Layout(widths=(4, 6), depths=(1, 1), exchanged=2)
SAVED = Path(__file__).with_name("saved")  # written by past releases; never write these again


def small_network():
    shapes = LAYOUT.shapes(features=3, shared=1, chord_shapes=2)
    weights = {
        name: np.sin(np.arange(np.prod(shape)) * len(name)).reshape(shape) / 3
        for name, shape in shapes.items()
    }
    exact = {name: w.astype(np.float16).astype(np.float32) for name, w in weights.items()}
    return Model(
        "nnls",
        TRIADS,
        Network((exact, {**exact, "features": exact["features"][:2]})),
        Decoding(0.5, 2, 1),
    )


def gaussians():
    transitions = TransitionMatrix.uniform(TRIADS, 0.9)
    return Model("chroma", TRIADS, Gaussians.at_templates(TRIADS), transitions=transitions)


MODELS = {
    "network": small_network,
    "gaussians": gaussians,
    "templates": lambda: load_model("prefiltered"),
}


def frames(count=30, semitones=0):
    random = np.random.default_rng(0)
    features = np.roll(random.random((count, 12, 3), np.float32), semitones, axis=1)
    shared = random.random((count, 1), np.float32)
    return Frames(np.arange(count + 1.0), features[..., 0], np.zeros(count, bool), features, shared)


def behaviour(model):
    transitions = model.transitions and model.transitions.probabilities.tolist()
    scores = model.emissions.emission_scores(frames(), model.chords).chords
    return model.features, model.chords, model.decoding, transitions, scores.tolist()


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_opens_whole_from_today_and_from_every_release(tmp_path, kind):
    model = MODELS[kind]()
    model.save(tmp_path / "model")
    released = sorted(SAVED.glob(f"{kind}-*.npz"))
    assert released
    for path in [tmp_path / "model", *released]:
        assert behaviour(load_model(path)) == behaviour(model)


def test_the_shipped_models_fit_in_five_megabytes():
    sizes = {path.stem: path.stat().st_size for path in SHIPPED_FOLDER.glob("*.npz")}
    assert set(sizes) == {"audio", "midi", "score"}
    assert sum(sizes.values()) < 5_000_000


def npy(array=None, claimed_shape=None):
    buffer = io.BytesIO()
    if claimed_shape:
        header = {"descr": "<f4", "fortran_order": False, "shape": claimed_shape}
        np.lib.format.write_array_header_1_0(buffer, header)
    else:
        np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("header", "members", "cause"),
    [
        ({"version": 99}, {}, "upgrade chordpath"),
        ({"kind": "map"}, {}, "is a chordpath map, not a model"),
        ({"decoding": {"evidence_scale": -1}}, {}, "out of range"),
        ({}, {"0/key.npy": npy(np.zeros((4, 3)))}, "do not form a network"),
        ({}, {"0/key.npy": npy(claimed_shape=(10**6, 10**6))}, "numbers that it claims"),
        ({}, {"0/key.npy": npy(np.array([print], object))}, "numbers that it claims"),
    ],
)
def test_damage_is_named(tmp_path, header, members, cause):
    small_network().save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        saved = {name: archive.read(name) for name in archive.namelist()}
    saved["header.json"] = json.dumps(json.loads(saved["header.json"]) | header)
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        for name, contents in (saved | members).items():
            archive.writestr(name, contents)
    with pytest.raises(ChordpathError, match=cause):
        load_model(tmp_path / "model")


@pytest.mark.parametrize("semitones", [1, 7])
def test_any_network_transposes_with_its_input(semitones):
    plain, moved = (
        small_network()
        .emissions.emission_scores(frames(semitones=shift), TRIADS, merge=False)
        .chords
        for shift in (0, semitones)
    )
    expected = np.roll(plain[:, :24].reshape(-1, 2, 12), semitones, axis=2).reshape(-1, 24)
    assert moved[:, :24] == pytest.approx(expected, abs=1e-5)
    assert plain.std() > 0.005


def test_long_input_shows_no_seams(monkeypatch):
    def scores():
        return small_network().emissions.emission_scores(frames(700), TRIADS, merge=False).chords

    whole = scores()
    monkeypatch.setattr("chordpath_core.model.emissions._CHUNK_FRAMES", 128)
    assert scores() == pytest.approx(whole, abs=1e-5)


def test_pytorch_trains_the_function_that_numpy_runs():
    torch = pytest.importorskip("torch")
    weights, given = small_network().emissions.members[0], frames()
    arrays = given.features[:, None], np.ones((30, 1, 2), np.float32), network.chord_parts(TRIADS)

    def logits(convert, xp):
        features, shared, parts = map(convert, arrays)
        converted = {name: convert(weight) for name, weight in weights.items()}
        expanded = network.expanded(converted, convert(network.SHIFTS))
        hidden = network.hidden(expanded, features, shared)[:, 0]
        return np.asarray(network.chord_logits(expanded, hidden, parts, xp))

    assert logits(torch.tensor, torch) == pytest.approx(logits(np.array, np), abs=1e-4)

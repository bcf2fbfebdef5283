import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from chordpath import ChordpathError
from chordpath_core.model import network, numpy_kernels
from chordpath_core.model.emissions import Gaussians
from chordpath_core.model.frames import Frames, NetworkInput
from chordpath_core.model.harmony import Harmony
from chordpath_core.model.model import SHIPPED_FOLDER, Decoding, Model, load_model
from chordpath_core.model.network_emissions import Network
from chordpath_core.model.transitions import TransitionMatrix
from chordpath_core.theory.vocabulary import load_vocabulary

TRIADS = load_vocabulary("majmin")
CHANNELS, SHARED = ("bass", "treble", "bass power"), ("likeness of repeats",)
LAYOUT = network.Layout(widths=(4, 6), depths=(1, 1), exchanged=2)
SAVED = Path(__file__).with_name("saved")  # written by past releases; never write these again


def small_network(any_bass=False):
    """By default, what saved/network-1.npz holds."""
    shapes = LAYOUT.shapes(features=3, shared=1, chords=2, scales=2, any_bass=any_bass)
    weights = {
        name: np.sin(np.arange(np.prod(shape)) * len(name)).reshape(shape) / 3
        for name, shape in shapes.items()
    }
    exact = {name: w.astype(np.float16).astype(np.float32) for name, w in weights.items()}
    members = (exact, {**exact, "features": exact["features"] * [[1], [1], [0]]})
    emissions = Network(members, CHANNELS, SHARED, ("major", "minor"))
    return Model("nnls", TRIADS, emissions, Decoding(0.5, 2, 1))


def with_harmony():
    tables = {
        name: np.cos(np.arange(np.prod(shape))).reshape(shape).astype(np.float16)
        for name, shape in Harmony.shapes(2).items()
    }
    model = small_network(any_bass=True).with_decoding(transition_scale=0.5)
    return replace(model, harmony=Harmony(**tables))


def gaussians():
    transitions = TransitionMatrix.uniform(TRIADS, 0.9)
    return Model("chroma", TRIADS, Gaussians.at_templates(TRIADS), transitions=transitions)


MODELS = {
    "network": small_network,
    "harmony": with_harmony,
    "gaussians": gaussians,
    "templates": lambda: load_model("prefiltered"),
}


def frames(count=30, semitones=0):
    random = np.random.default_rng(0)
    features = np.roll(random.random((count, 12, 3), np.float32), semitones, axis=1)
    shared = random.random((count, 1), np.float32)
    given = NetworkInput(features, shared, CHANNELS, SHARED)
    return Frames(np.arange(count + 1.0), features[..., 0], np.zeros(count, bool), given)


def behaviour(model):
    transitions = model.transitions and model.transitions.probabilities.tolist()
    scores = model.emissions.emission_scores(frames(), model.chords).probabilities.round(5)
    harmony = model.harmony and [table.tolist() for table in vars(model.harmony).values()]
    return model.features, model.chords, model.decoding, transitions, harmony, scores.tolist()


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_opens_whole_from_today_and_from_every_release(tmp_path, kind):
    model = MODELS[kind]()
    model.save(tmp_path / "model")
    released = sorted(SAVED.glob(f"{kind}-*.npz"))
    assert released
    for path in [tmp_path / "model", *released]:
        assert behaviour(load_model(path)) == behaviour(model)


def test_the_shipped_models_fit_in_ten_megabytes():
    sizes = {path.stem: path.stat().st_size for path in SHIPPED_FOLDER.glob("*.npz")}
    assert set(sizes) == {"audio", "midi", "score"}
    assert sum(sizes.values()) < 10_000_000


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
        .probabilities
        for shift in (0, semitones)
    )
    expected = np.roll(plain[:, :24].reshape(-1, 2, 12), semitones, axis=2).reshape(-1, 24)
    assert moved[:, :24] == pytest.approx(expected, abs=1e-5)
    assert plain.std() > 0.005


def test_long_input_shows_no_seams(monkeypatch):
    def scores():
        return (
            small_network()
            .emissions.emission_scores(frames(700), TRIADS, merge=False)
            .probabilities
        )

    whole = scores()
    monkeypatch.setattr("chordpath_core.model.network_emissions._CHUNK_FRAMES", 128)
    monkeypatch.setattr("chordpath_core.model.numpy_kernels._TILE_VALUES", 2000)
    assert scores() == pytest.approx(whole, abs=1e-5)


@pytest.mark.parametrize("context", [1, 14, 29])
def test_frames_of_context_change_no_later_score(context):
    emissions = small_network().emissions
    whole = emissions.emission_scores(frames(), TRIADS, merge=False)
    rest = emissions.emission_scores(frames(), TRIADS, merge=False, context=context)
    assert rest.edges == pytest.approx(whole.edges[context:])
    assert rest.change == pytest.approx(whole.change[context:], abs=1e-5)
    assert rest.key_log_scores == pytest.approx(whole.key_log_scores[context:], abs=1e-4)


def test_pytorch_trains_the_function_that_numpy_runs():
    torch = pytest.importorskip("torch")
    from chordpath.trainer.learner import convolve

    weights, given = small_network(any_bass=True).emissions.members[0], frames().network_input
    parts = network.chord_parts(TRIADS[:-1:12])
    arrays = given.by_pitch[:, None], np.ones((30, 1, 2), np.float32), parts

    def logits(convert, xp, prepare, kernels):
        features, shared, parts = map(convert, arrays)
        prepared = prepare({name: convert(weight) for name, weight in weights.items()})
        hidden = network.hidden(prepared, features, shared, kernels)[:, 0]
        return np.asarray(network.chord_logits(prepared, hidden, parts, xp))

    trained = logits(torch.tensor, torch, network.expanded, network.Kernels(convolve, torch.relu))
    run = logits(np.array, np, numpy_kernels.in_fourier_basis, numpy_kernels.KERNELS)
    assert trained == pytest.approx(run, abs=1e-4)


def test_a_network_finds_its_channels_by_name():
    model, plain = small_network(), frames()
    given = plain.network_input
    more = np.concatenate([given.by_pitch[..., ::-1], given.by_pitch[..., :1] + 1], axis=2)
    other = replace(given, by_pitch=more, channels=(*CHANNELS[::-1], "new"))
    scores = [
        model.emissions.emission_scores(replace(plain, network_input=each), TRIADS).probabilities
        for each in (given, other)
    ]
    assert scores[0] == pytest.approx(scores[1])
    renamed = replace(plain, network_input=replace(given, channels=("a", "b", "c")))
    with pytest.raises(ChordpathError, match="other features"):
        model.emissions.emission_scores(renamed, TRIADS)

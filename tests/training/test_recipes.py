"""Each recipe from end to end, on a few pieces of each set."""

import zlib
from dataclasses import replace

import pytest

import chordpath
from chordpath_core.model.model import load_model
from small_songs import midi_song
from training.data.corpus import Corpus
from training.data.prepare import prepare

pytest.importorskip("torch")

from training.building import finished, trained
from training.recipes import RECIPES

KINDS = {
    "pop909-cl": ["*.mid"],
    "when-in-rome": ["lieder*.mxl", "chorale*.mxl", "textbook*.mxl"],
    "billboard": ["*.npz"],
    "lead-sheets": ["*.mxl"],
}


@pytest.fixture(scope="module")
def corpus(data, program, tmp_path_factory):
    program("mma"), program("fluidsynth")
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "mma-training-styles.txt").write_text((data / "mma-training-styles.txt").read_text())
    for name, patterns in KINDS.items():
        (own := folder / name / "train").mkdir(parents=True)
        for pattern in patterns:
            paths = sorted((data / name / "train").glob(pattern))
            held_out = [path for path in paths if zlib.crc32(path.stem.encode()) % 10 == 0]
            for path in {*paths[:3], *held_out[:2]}:
                for file in path.parent.glob(f"{path.stem}.*"):
                    (own / file.name).write_bytes(file.read_bytes())
    small = Corpus(folder, folder / "cache")
    prepare(small, clips=2, tracks=0, styles=1)
    for split in ("train", "validation"):  # a rendered clip stands in for produced music
        clip = next((small.cache_folder / "audio" / split).glob("*.flac"))
        for suffix in (".flac", ".json"):
            clip.with_suffix(suffix).copy(clip.with_name(f"produced-0{suffix}"))
    return small


def shortened(recipe):
    if recipe.features == "nnls":  # two clips hold few of the sources
        kinds = {"billboard": 1, "rendered": 1}
        recipe = replace(recipe, shares=kinds, validation=kinds)
    return replace(
        recipe,
        config=replace(recipe.config, steps=2, batch=2, pool=32),
        window=64,
        validation=dict(list(recipe.validation.items())[:2]),
        validation_pieces=1,
        generated_progressions=10,
        counted_draws=3,
    )


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_builds_a_model_that_analyses(corpus, tmp_path, name):
    recipe, lines = RECIPES[name].in_every_stage(shortened), []

    def report(line, model):
        lines.append(line)
        model.save(tmp_path / "model.npz")

    finished(trained(recipe, corpus, report), recipe, corpus, report)
    model, shipped = load_model(tmp_path / "model.npz"), load_model(None, name)
    assert lines[0].startswith("step 1") and model.harmony
    assert model.chords == shipped.chords
    for part in ("channels", "shared_channels", "scales"):
        assert getattr(model.emissions, part) == getattr(shipped.emissions, part)
    shapes = [{n: w.shape for n, w in m.emissions.members[0].items()} for m in (model, shipped)]
    assert shapes[0] == shapes[1]
    if name != "audio":
        result = chordpath.analyze(midi_song("C F G7 C"), model=model)
        assert [segment.chord.name for segment in result.segments] == ["C", "F", "G7", "C"]

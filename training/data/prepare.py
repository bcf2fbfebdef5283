"""Fill the cache folder: `python -m training.data.prepare DATA CACHE`. Finished work is kept."""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from training.data import downloads, mma, produced
from training.data.clip_cache import clip_folder, kept_features, save_clip
from training.data.corpus import Corpus
from training.data.sources import draw
from training.synthesis.rendering import render

# Of the rendered clips.
SHARES = {
    "exercise": 0.2,
    "mma": 0.22,
    "jazz": 0.06,
    "idiom": 0.05,
    "band": 0.08,
    "group": 0.025,
    "guitar": 0.05,
    "keyboard": 0.025,
    "song": 0.015,
    "classical": 0.17,
    "sonata": 0.04,
    "pop": 0.03,
    "melody": 0.02,
    "unpitched": 0.015,
}
CLIPS, TRACKS = 4000, 200
_VALIDATION_SHARE = 0.1


def prepare(
    corpus: Corpus, *, clips: int = CLIPS, tracks: int = TRACKS, styles: int | None = None
) -> None:
    """Make what training and validation draw from, in one process.

    `clips` are rendered, `tracks` of produced music are labelled, and MMA plays in so many
    `styles` (by default all). The symbolic models need only the last. Rendering uses the
    SoundFonts that are installed and the recorded notes that `downloads.fetch` has left.
    """
    for validation, share in ((False, 1), (True, _VALIDATION_SHARE)):
        part = replace(corpus, validation=validation)
        mma.prepare(part, styles=styles)
        render_clips(part, int(np.ceil(share * clips)))
        label_tracks(part, int(np.ceil(share * tracks)))


def render_clips(corpus: Corpus, count: int) -> None:
    """The first clips of an endless, repeatable series."""
    for number in range(count):
        random = np.random.default_rng([number, corpus.validation])
        source = draw(SHARES, random)
        path = clip_folder(corpus) / f"{source}-{number}.flac"
        if not path.exists():
            save_clip(path, *render(source, corpus, random))
        kept_features(path)


def label_tracks(corpus: Corpus, count: int) -> None:
    for number, track in enumerate(produced.tracks(corpus)[:count] if count else []):
        path = clip_folder(corpus) / f"produced-{number}.flac"
        if not path.exists():
            save_clip(path, *produced.labelled_excerpt(track))
        kept_features(path)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.option("--clips", default=CLIPS, help="How many clips to render.")
@click.option("--tracks", default=TRACKS, help="How many tracks of produced music to label.")
def main(data: Path, cache: Path, clips: int, tracks: int) -> None:
    downloads.fetch(cache)
    prepare(Corpus(data, cache), clips=clips, tracks=tracks)


if __name__ == "__main__":
    main()

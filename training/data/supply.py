"""An endless, repeatable stream of training windows."""

from collections.abc import Iterator

import numpy as np

from chordpath.trainer.examples import Example, Windows, windows
from training.data.corpus import Corpus
from training.data.sources import draw
from training.recipes import Recipe

_WINDOWS_A_DRAW = 3  # of one kind, from as few pieces as can fill them
_GAP_FRAMES = 40  # that follow a piece, on average


def supply(recipe: Recipe, corpus: Corpus, seed: int) -> Iterator[Windows]:
    random = np.random.default_rng(seed)
    while True:
        name = draw(recipe.shares, random)
        examples: list[Example] = []
        wanted = (_WINDOWS_A_DRAW - 0.5) * recipe.window
        while sum(len(example.chords) + _GAP_FRAMES for example in examples) < wanted:
            examples.append(recipe.draw(name, corpus, random))
        yield windows(examples, _WINDOWS_A_DRAW, recipe.window, random)

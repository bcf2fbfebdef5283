"""An endless, repeatable stream of training windows, made in other processes."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from itertools import count

import numpy as np

from chordpath.trainer.examples import Windows, joined, windows
from training.data.corpus import Corpus
from training.data.sources import draw
from training.recipes import Recipe

_WINDOWS_A_DRAW = 4  # of one kind, from as few pieces as can fill them
_DRAWS_A_TASK = 4
_TASKS_AHEAD = 48


def supply(recipe: Recipe, corpus: Corpus, seed: int, workers: Executor) -> Iterator[Windows]:
    pending: deque[Future[Windows]] = deque()
    for task in count():
        pending.append(workers.submit(_windows, recipe, corpus, seed, task))
        if len(pending) > _TASKS_AHEAD:
            yield pending.popleft().result()


def _windows(recipe: Recipe, corpus: Corpus, seed: int, task: int) -> Windows:
    random, parts = np.random.default_rng([seed, task]), []
    for _ in range(_DRAWS_A_TASK):
        name, wanted = draw(recipe.shares, random), _WINDOWS_A_DRAW
        while wanted:
            example = recipe.draw(name, corpus, random)
            taken = min(wanted, len(example.chords) // recipe.window + 1)
            parts.append(windows(example, taken, recipe.window, random))
            wanted -= taken
    return joined(parts)

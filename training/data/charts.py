"""The progressions that players are given: real ones, reharmonised ones and generated ones."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from training.data.billboard import hit_progression
from training.data.corpus import Corpus, LabelledPiece, piece
from training.data.lead_sheets import lead_sheet, pick_sheet
from training.synthesis import idioms, reharmonising
from training.synthesis.progressions import Progression, choose, of_piece

KINDS = ("hit", "pop", "sheet", "jazz", "idiom")
EXCERPT_QUARTERS = 144  # a little more than a training window

_CORPUS_KINDS = ("pop", "lieder", "chorales", "excerpts")


def progression(
    kind: str, corpus: Corpus, random: Generator, quarters: float = EXCERPT_QUARTERS
) -> Progression:
    """About so many quarters of one of KINDS; an idiom may be much shorter."""
    if kind == "hit":
        return hit_progression(corpus.pick("billboard", random)).excerpt(quarters, random)
    if kind == "pop":
        song = of_piece(piece_with_bars(corpus, "pop", random)).excerpt(quarters, random)
        return reharmonising.enriched(song, random)
    if kind == "idiom":
        return idioms.idiom(random)
    if kind == "jazz" and random.random() < 0.3:
        song = choose(random, [idioms.jazz_tune, idioms.jazz_tune, idioms.blues, idioms.loop])(
            random, 32
        )
    else:
        song = pick_sheet(corpus, random).song.excerpt(quarters, random)
    return reharmonising.jazzed(song, random) if kind == "jazz" else song


def keyed_progressions(corpus: Corpus, generated: int = 600) -> Iterator[tuple[str, Progression]]:
    """Every real progression with keys and bars, then generated ones, each with its kind."""
    for kind in _CORPUS_KINDS:
        for path in corpus.paths(kind):
            if _has_bars(found := piece(path)):
                yield kind, of_piece(found)
    for path in corpus.paths("billboard"):
        yield "hit", hit_progression(path)
    random = np.random.default_rng(int(corpus.validation))
    for path in corpus.paths("sheets"):
        if (sheet := lead_sheet(path, corpus.cache_folder)) and sheet.song.key_detail:
            yield "sheet", sheet.song
            yield "jazz", reharmonising.jazzed(sheet.song, random)
    for _ in range(generated):
        yield "idiom", idioms.idiom(random)


def piece_with_bars(corpus: Corpus, kind: str, random: Generator) -> LabelledPiece:
    while not _has_bars(found := piece(corpus.pick(kind, random))):
        pass
    return found


def _has_bars(found: LabelledPiece) -> bool:
    return bool(found.table.timeline.bars and found.keys and len(found.table.notes) > 8)

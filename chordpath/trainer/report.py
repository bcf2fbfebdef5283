"""Scoring models on the held-out pieces, and telling the user what the scores mean."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from chordpath.labels.evaluation.measures import Tally, tally_chords, tally_keys
from chordpath.labels.exports.columns import aligned
from chordpath.trainer.pieces import Piece
from chordpath_core.errors import ChordpathError
from chordpath_core.model.model import Model

Figures = Mapping[str, float]

LIKELIHOOD, AGREEMENT = "log_likelihood", "agreement"
_SHOWN = ("root", "majmin", "sevenths", "sevenths_inv", "seg", "key", LIKELIHOOD, AGREEMENT)
_DECIDING = ("root", "majmin", "sevenths", "sevenths_inv")
_LEVEL = 0.5  # points: a smaller difference is no reason to change models
_FEW = 5  # held-out pieces


@dataclass(frozen=True)
class Training:
    """What `train` did. `str()` gives the report that the command prints.

    Attributes
    ----------
    method : {"counts", "baum-welch", "adapt"}
    fitted_on, held_out : tuple of str
        The pieces' paths.
    before, after, default : mapping
        The figures of `evaluate` on the held-out pieces, for the model that training started from,
        the new one and the shipped one. Without labels, `default` is empty and the figures are
        `log_likelihood` per frame and `agreement` with the default model's triads.
    unlabelled : tuple of str
        Pieces that were left out, since others have labels.
    failures : tuple of ChordpathError
        One for each file that could not be used.

    Examples
    --------
    >>> import shutil
    >>> import chordpath
    >>> _ = shutil.copy("song.mid", "other.mid"), shutil.copy("song.lab", "other.lab")
    >>> print(chordpath.train(".", "mine.model"))  # doctest: +ELLIPSIS
    Counted transitions and fitted Gaussians on ...
    """

    method: str
    fitted_on: tuple[str, ...]
    held_out: tuple[str, ...]
    before: Figures
    after: Figures
    default: Figures
    unlabelled: tuple[str, ...]
    failures: tuple[ChordpathError, ...]

    def __str__(self) -> str:
        how = {
            "counts": "Counted transitions and fitted Gaussians on",
            "baum-welch": "Ran Baum-Welch, without labels, on",
            "adapt": "Adapted the network to",
        }[self.method]
        lines = [f"{how} {_pieces(self.fitted_on)}."]
        if self.unlabelled:
            lines.append(f"Left out {_pieces(self.unlabelled)} with no .lab file.")
        lines += [f"Scores on {_pieces(self.held_out)} held out:", "", *self._table(), ""]
        lines.append(self._verdict())
        if self.default and len(self.held_out) < _FEW:
            lines.append("With so few pieces held out, these scores are rough.")
        return "\n".join(lines)

    def _table(self) -> list[str]:
        rows = {"before": self.before, "after": self.after}
        if self.default and self.method != "adapt":  # which starts from the default
            rows["default"] = self.default
        measures = [m for m in _SHOWN if not math.isnan(self.after.get(m, math.nan))]
        cells = [["", *measures]] + [
            [name, *(f"{row[m]:.{2 if m == LIKELIHOOD else 1}f}" for m in measures)]
            for name, row in rows.items()
        ]
        return aligned(cells, left=[0])

    def _verdict(self) -> str:
        if not self.default:
            return (
                "A higher likelihood is a closer fit to the sound, and need not mean better "
                "chords.\nExpect the default model to be more accurate; only .lab files can tell."
            )
        gains = [self.after[measure] - self.default[measure] for measure in _DECIDING]
        known = [gain for gain in gains if not math.isnan(gain)]
        if not known:
            return "The held-out labels name no chords, so the models cannot be compared."
        gain = sum(known) / len(known)
        by = f"by {abs(gain):.1f} points on average over the chord measures"
        if gain >= _LEVEL:
            return f"Your model is better than the default on these pieces, {by}."
        advice = "Keep the default" + (", or try --adapt." if self.method != "adapt" else ".")
        if gain > -_LEVEL:
            return f"Your model is no better than the default on these pieces. {advice}"
        return f"The default model is better on these pieces, {by}.\n{advice}"


def accuracy(model: Model | None, pieces: Sequence[Piece]) -> dict[str, float]:
    """The figures of `evaluate` against the pieces' labels. None is the default model."""
    total = Tally()
    for piece in pieces:
        analysis = piece.analysis(model)
        if piece.chords:
            total.add(tally_chords(piece.chords, analysis.chords))
        if piece.keys:
            total.add(tally_keys(piece.keys, analysis.keys))
    return total.percentages()


def _pieces(names: Sequence[str]) -> str:
    return f"{len(names):,} piece{'s' * (len(names) != 1)}"

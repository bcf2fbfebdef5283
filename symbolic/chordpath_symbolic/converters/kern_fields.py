"""Which spine each field of a Humdrum line belongs to, as spines split, join, start and end.

converter21's parser does this too, but takes 4 kB for each token of the file.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby

from chordpath_core.errors import ChordpathError


@dataclass(slots=True)
class Field:
    """A spine, or one branch of a split one."""

    track: int  # counts the spines from the left, as they start
    kind: str = ""  # its exclusive interpretation, such as **kern
    voice: int = 1  # among the branches of its track
    end: Fraction = Fraction(0)  # of its latest note, in quarters


def next_fields(fields: list[Field], tokens: list[str], tracks: Iterator[int]) -> list[Field]:
    """The fields after a line of interpretations. `tracks` numbers the spines that it adds."""
    after: list[Field] = []
    for token, run in groupby(zip(tokens, fields, strict=True), lambda pair: pair[0]):
        same = [field for _, field in run]
        if (token == "*v" and len(same) < 2) or (token == "*x" and len(same) % 2):
            raise ChordpathError(f"{token} needs another beside it")
        match token:
            case "*^":
                after += [replace(field) for field in same for _ in range(2)]
            case "*v":
                after.append(replace(same[0], end=max(field.end for field in same)))
            case "*x":
                after += [same[index ^ 1] for index in range(len(same))]
            case "*+":
                after += [each for field in same for each in (field, Field(next(tracks)))]
            case "*-":
                pass
            case _:
                after += same
    branches: Counter[int] = Counter()
    for field in after:
        branches[field.track] += 1
        field.voice = branches[field.track]
    return after


def name_fields(fields: list[Field], tokens: list[str]) -> None:
    """Note the kind of each spine that starts on a line of interpretations."""
    for field, token in zip(fields, tokens, strict=True):
        if token.startswith("**") == bool(field.kind):
            raise ChordpathError("a spine must be named, as by **kern, at its start and only there")
        field.kind = field.kind or token

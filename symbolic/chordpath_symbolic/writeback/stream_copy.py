"""A deep copy of music21 objects, several times faster than `copy.deepcopy` makes one.

`deepcopy` alone takes half as long as `chordify`. Most of that is its general protocol, and the
sites that each object copies and then discards. This copies each object's attributes directly.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import Any
from weakref import ReferenceType, ref

from music21 import base, derivation, duration, sites, spanner, stream
from music21.common.objects import FrozenObject
from music21.figuredBass.notation import Notation
from music21.scale.intervalNetwork import IntervalNetwork

_IMMUTABLE = frozenset(
    {type(None), bool, int, float, str, bytes, Fraction, type, duration.DurationTuple}
    # A scale's steps and a numeral's parsed figures are large, and are replaced, never edited.
    | {IntervalNetwork, Notation}
)
# What ties an object to its containers, or a container to its contents, is made anew.
_LINKS = ("sites", "_activeSite", "_derivation", "_cache")
_CONTENTS = ("_offsetDict", "_elements", "_endElements", "spannerStorage")
_MADE_ANEW = dict.fromkeys(_LINKS + _CONTENTS)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A copy makes no garbage, but so many objects that Python's search for it doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Copier:
    """Makes one copy, and remembers what each original became."""

    def __init__(self) -> None:
        self.copies: dict[int, Any] = {}  # as `deepcopy`'s memo
        self._spanners: list[tuple[spanner.Spanner, spanner.Spanner]] = []

    def copy[Value](self, original: Value) -> Value:
        new: Value = self._value(original)
        for old, own in self._spanners:
            storage = own.spannerStorage = type(old.spannerStorage)(client=own)
            for element in old.spannerStorage.elements:
                storage.coreAppend(self.copies.get(id(element), element))
            storage.coreElementsChanged(updateIsFlat=False)
        self._spanners.clear()
        return new

    def _value(self, value: Any) -> Any:
        kind: type = type(value)
        if kind in _IMMUTABLE:
            return value
        if (known := self.copies.get(id(value))) is not None:
            return known
        return _method_for(kind)(self, value)

    def _sequence(self, items: list[Any] | tuple[Any, ...]) -> Any:
        return type(items)([self._value(item) for item in items]) if items else type(items)()

    def _mapping(self, items: dict[Any, Any]) -> dict[Any, Any]:
        return self._attributes(items.copy())

    def _same(self, value: Any) -> Any:
        return value

    def _weak_reference(self, reference: ReferenceType[Any]) -> ReferenceType[Any]:
        owner = self.copies.get(id(reference()))
        return reference if owner is None else ref(owner)

    def _other(self, value: Any) -> Any:
        return deepcopy(value, self.copies)

    def _record(self, old: Any) -> Any:
        """A pitch, duration, beam or the like."""
        kind: type = type(old)
        new: Any = object.__new__(kind)
        self.copies[id(old)] = new
        for name in _slots(kind):
            if (value := getattr(old, name, _MADE_ANEW)) is not _MADE_ANEW:
                setattr(new, name, value if type(value) in _IMMUTABLE else self._value(value))
        if kind.__dictoffset__:
            new.__dict__ = self._attributes(old.__dict__.copy())
        return new

    def _attributes(self, state: dict[str, Any]) -> dict[str, Any]:
        for name, value in state.items():
            if type(value) not in _IMMUTABLE:
                state[name] = [] if type(value) is list and not value else self._value(value)
        return state

    def _element(self, old: base.Music21Object) -> Any:
        new = self.copies[id(old)] = object.__new__(type(old))
        state = old.__dict__.copy()
        for name in _MADE_ANEW.keys() & state.keys():
            state[name] = None
        new.__dict__ = self._attributes(state)
        state["sites"], state["_cache"] = sites.Sites(), {}  # type: ignore[no-untyped-call]
        source = state["_derivation"] = derivation.Derivation(new)
        source.origin, source.method = old, "__deepcopy__"
        return new

    def _spanner(self, old: spanner.Spanner) -> Any:
        """Its notes may come later in the Stream, so it gets them at the end."""
        self._spanners.append((old, new := self._element(old)))
        return new

    def _stream(self, old: stream.Stream[Any]) -> Any:
        new = self._element(old)
        new._offsetDict, new._elements, new._endElements = {}, [], []
        for element in old._elements:
            new.coreInsert(old.elementOffset(element), self._value(element), ignoreSort=True)
        for element in old._endElements:
            new.coreStoreAtEnd(self._value(element))
        return new


@cache
def _method_for(kind: type) -> Callable[[Copier, Any], Any]:
    if kind in (list, tuple, base.Groups):
        return Copier._sequence
    if kind is dict:
        return Copier._mapping
    if issubclass(kind, Enum | FrozenObject):
        return Copier._same
    if kind is ReferenceType:
        return Copier._weak_reference
    if issubclass(kind, stream.Stream):
        return Copier._stream
    if issubclass(kind, spanner.Spanner):
        return Copier._spanner
    if issubclass(kind, base.Music21Object):
        return Copier._element
    is_record = kind.__module__.startswith("music21.") and not issubclass(
        kind, list | tuple | dict | set | str | int
    )
    return Copier._record if is_record else Copier._other


@cache
def _slots(kind: type) -> tuple[str, ...]:
    names = (name for parent in kind.__mro__ for name in vars(parent).get("__slots__", ()))
    return tuple(name for name in names if not name.startswith("__"))

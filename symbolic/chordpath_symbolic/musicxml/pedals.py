"""From a part's pedal marks, in any order, to the times that each pedal is down."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from chordpath_symbolic.musicxml.container import Element
from chordpath_symbolic.score import Pedal

_PRESSES = frozenset({"start", "sostenuto"})


class PedalMark(NamedTuple):
    line: str  # marks of one number belong together
    quarters: float
    action: str  # a <pedal>'s type
    bar_end: float


def pedal_actions(direction: Element) -> list[tuple[str, str]]:
    """The line and type of each printed mark; or failing those, of each change in playback."""
    printed = [(mark.get("number", "1"), mark.get("type", "")) for mark in direction.iter("pedal")]
    return printed or [
        (name, "stop" if sound.get(name) in ("no", "0") else press)
        for sound in direction.iter("sound")
        for name, press in (("damper-pedal", "resume"), ("sostenuto-pedal", "sostenuto"))
        if sound.get(name)
    ]


def pedal_spans(marks: Iterable[PedalMark]) -> list[Pedal]:
    """A mark in the second voice is written after those of the first, so time decides."""
    rounded = [mark._replace(quarters=round(mark.quarters, 9)) for mark in marks]
    rounded.sort(key=lambda mark: (mark.line, mark.quarters))
    return [span for _, line in groupby(rounded, lambda m: m.line) for span in _spans(line)]


def _spans(marks: Iterable[PedalMark]) -> Iterator[Pedal]:
    held: Pedal | None = None  # which lifts at its `up` if no mark lifts it
    faded = False  # its line broke off with no lift
    for at, group in groupby(marks, lambda mark: mark.quarters):
        together = list(group)
        actions, bar_end = {mark.action for mark in together}, together[-1].bar_end
        was_down, sostenuto = held is not None, "sostenuto" in actions
        if held and actions & {"stop", "change", *_PRESSES}:
            yield held if faded and actions <= _PRESSES else held._replace(up=at)
            sostenuto |= held.sostenuto and "change" in actions
            held = None
        only_tapped = not was_down and together[-1].action == "stop"
        presses = bool(actions & {"change", "resume", *_PRESSES}) and not only_tapped
        if presses and not held:
            held = Pedal(at, bar_end, sostenuto)
        faded = "discontinue" in actions and not presses
        if held:
            held = held._replace(up=at if faded else bar_end)
    if held:
        yield held

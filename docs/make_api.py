"""Write api.md from the docstrings of the public names: `python docs/make_api.py`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import chordpath

PAGE = Path(__file__).with_name("api.md")

_HEADING = """# API reference

Made from the docstrings by `python docs/make_api.py`. `help()` on any of these names adds an
example, which runs in `examples/music/`. [Python](python.md) is the guide.
"""
_SECTION = re.compile(r"^([A-Z]\w+)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\S.*?)(?: : (.*))?$((?:\n +.*)*)", re.MULTILINE)


def public_names(module: ModuleType = chordpath) -> Iterator[tuple[str, Any]]:
    """Every public function and class, by its full name. Those of submodules come last."""
    members = {name: getattr(module, name) for name in sorted(module.__all__)}
    for name, member in sorted(members.items(), key=lambda item: inspect.isclass(item[1])):
        if callable(member):
            yield f"{module.__name__}.{name}", member
    for member in filter(inspect.ismodule, members.values()):
        yield from public_names(member)


def sections(member: Any) -> dict[str, str]:
    """A numpydoc docstring by heading. What comes before any heading is "Summary"."""
    parts = ["Summary", *_SECTION.split(inspect.cleandoc(member.__doc__ or ""))]
    return {title: body.strip() for title, body in zip(parts[::2], parts[1::2], strict=True)}


def methods(kind: type) -> dict[str, Any]:
    """A class's own public methods, if they are documented."""
    members = {name: getattr(kind, name, None) for name in vars(kind) if not name.startswith("_")}
    return {name: own for name, own in members.items() if callable(own) and own.__doc__}


def parameters(function: Any) -> list[inspect.Parameter]:
    return [p for p in inspect.signature(function).parameters.values() if p.name != "self"]


def page() -> str:
    lines = [_HEADING]
    for name, member in public_names():
        parts = sections(member)
        call = "" if inspect.isclass(member) else _signature(member)
        lines += [f"## {name}\n", *([f"`{name}{call}`\n"] if call else [])]
        lines.append(_one_line(parts["Summary"].split("\n\n")[0]) + "\n")
        entries = _ENTRY.findall(parts.get("Parameters") or parts.get("Attributes", ""))
        items = [
            f"- `{title}`" + f" ({kind})" * bool(kind) + f": {_one_line(text)}" * bool(text)
            for title, kind, text in entries
        ]
        if inspect.isclass(member):
            items += [
                f"- `.{title}{_signature(method)}`: "
                + _one_line(sections(method)["Summary"].split("\n\n")[0])
                for title, method in methods(member).items()
            ]
        elif returned := _ENTRY.findall(parts.get("Returns") or parts.get("Yields", "")):
            kinds = ", ".join(f"{title} ({kind})" if kind else title for title, kind, _ in returned)
            items.append(f"- {'Returns' if 'Returns' in parts else 'Yields'} {kinds}.")
        lines += [*items, ""] if items else []
    return "\n".join(lines)


def _signature(function: Any) -> str:
    plain = [p.replace(annotation=p.empty) for p in parameters(function)]
    return re.sub(r"<function \S+ at \w+>", "...", str(inspect.Signature(plain)))


def _one_line(text: str) -> str:
    return " ".join(text.split())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

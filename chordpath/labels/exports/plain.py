"""Users' text, such as titles and file names, made safe to show."""

import re

# Control characters, line separators, the overrides of writing direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# A spreadsheet that splits at semicolons starts a new cell after one.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@])")


def printable(text: str) -> str:
    """One line that cannot steer a terminal: control characters are shown as escapes."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def cell(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    return _FORMULA_START.sub(r"\1'", printable(text))

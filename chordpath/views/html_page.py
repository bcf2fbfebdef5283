"""One HTML file that holds its own style and script, and is allowed to fetch nothing."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path

_STATIC = Path(__file__).with_name("static")


def static(*names: str) -> str:
    return "\n".join((_STATIC / name).read_text(encoding="utf-8") for name in names)


def document(title: str, body: str, styles: Sequence[str], scripts: Sequence[str] = ()) -> str:
    """`styles` and `scripts` name files in `static`. The browser will apply nothing else."""
    style, script = static(*styles), static(*scripts)
    policy = f"default-src 'none'; style-src {_hashed(style)}"
    if script:
        policy += f"; script-src {_hashed(script)}; media-src blob:"
        body += f'\n<script type="module">{script}</script>'
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title or "Chords")}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
{body}
</body>
</html>
"""


def _hashed(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

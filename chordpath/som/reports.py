"""What `chordpath som place` says of a piece."""

from typing import Any

from chordpath.labels.exports.plain import printable
from chordpath.som.placement import Placement

Findings = dict[str, Any]


def findings(name: str, placement: Placement, bar: int | None, top: int) -> Findings:
    """The `top` matches of one bar, or else the best match of each."""
    nodes = placement.nodes
    wanted = dict.fromkeys(nodes, 1) if bar is None else {bar: top}
    matches = {number: placement.similar_bars(number, count) for number, count in wanted.items()}
    bars = [
        {"bar": number, "node": nodes[number], "similar": [match._asdict() for match in similar]}
        for number, similar in matches.items()
    ]
    return {
        "file": name,
        "bits": round(placement.bits, 2),
        "left_out": placement.left_out,
        "genre": placement.genre,
        "genres": {genre: round(score, 3) for genre, score in placement.genres.items()},
        "similar": [match._asdict() for match in placement.similar_pieces(top)],
        "bars": bars,
    }


def readable(found: Findings) -> str:
    lines = [f"{found['file']}: {found['bits']:.1f} bits a bar"]
    lines += [f"left out: {count:,} that {reason}" for reason, count in found["left_out"].items()]
    if found["genre"]:
        scores = (f"{genre} {score:.2f}" for genre, score in list(found["genres"].items())[:5])
        lines.append(f"genre: {', '.join(scores)}")
    lines += ["", "likeness  piece", *map(_match, found["similar"])]
    lines += ["", " bar  node   likeness  piece"]
    for bar in found["bars"]:
        node = "{},{}".format(*bar["node"])
        lines += [f"{bar['bar']:4}  {node:5}  {_match(match)}" for match in bar["similar"]]
    return "\n".join(map(printable, lines)) + "\n"


def _match(match: Findings) -> str:
    bar = "" if match["bar"] is None else f", bar {match['bar']}"
    genre, piece = match["genre"], match["piece"]
    aside = f" ({genre})" if genre and not piece.startswith(f"{genre}/") else ""
    return f"{match['similarity']:8.2f}  {piece}{bar}{aside}"

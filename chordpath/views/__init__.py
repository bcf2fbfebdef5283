"""An analysis for people to read, play from and check: charts, a page and pictures.

Only what the command line needs for its options is here, so that nothing heavy is imported.
"""

CHART_SUFFIXES = {
    "text": (".txt",),
    "chordpro": (".cho", ".chordpro", ".chopro", ".chord", ".crd", ".pro"),
    "html": (".html", ".htm"),
}
PAGE_SUFFIXES = CHART_SUFFIXES["html"]
PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
PANELS = ("chords", "notes", "chroma", "scores", "transitions")
HIGHEST_CAPO = 11
BARS_PER_LINE = 4
INSTRUMENTS = ("guitar", "ukulele", "piano")
DIAGRAMS = (*INSTRUMENTS, "none")

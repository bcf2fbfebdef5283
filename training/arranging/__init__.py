"""Music generated over true chord labels, for the kinds of input that the corpus lacks."""

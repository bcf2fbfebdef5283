"""Music and sound generated over true labels, for the kinds of input that the corpus lacks."""

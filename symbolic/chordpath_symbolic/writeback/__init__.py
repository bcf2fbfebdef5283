"""Writing an analysis back into the music that it came from, with nothing else changed."""

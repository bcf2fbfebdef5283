"""From a table of notes to the frames that a model scores."""

"""Models as data: their input frames, emissions, transitions and file."""

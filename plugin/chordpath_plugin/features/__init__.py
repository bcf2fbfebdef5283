"""From samples to spectra, chroma and onsets."""

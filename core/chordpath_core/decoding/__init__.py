"""From a model and frames to an analysis."""

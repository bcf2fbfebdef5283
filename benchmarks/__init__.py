"""Accuracy and speed runs. See docs/benchmarks.md."""

"""Samples, from files and arrays."""

"""Samples and chroma tables, from files and arrays."""

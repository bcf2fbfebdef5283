"""Analysing many files: finding them, sharing them out, and keeping what is already done."""

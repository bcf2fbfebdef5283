"""Timed labels: reading, writing and scoring them."""

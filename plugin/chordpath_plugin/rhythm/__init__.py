"""Beats, tempo, metre and downbeats in a recording."""

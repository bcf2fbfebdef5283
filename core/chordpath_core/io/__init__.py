"""Files, archives and text tables, within the limits."""

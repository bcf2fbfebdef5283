"""The labelled pieces, and the examples that are drawn from them."""

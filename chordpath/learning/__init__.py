"""Training a network: shared by `chordpath train --adapt` and the recipes in training/."""

"""Map the bars of a collection of melodies, place new pieces on the map, and compose from it."""

from chordpath.som.collection import train
from chordpath.som.maps import Map, load
from chordpath.som.notation import Melody
from chordpath.som.placement import Match, Placement

__all__ = ["Map", "Match", "Melody", "Placement", "load", "train"]

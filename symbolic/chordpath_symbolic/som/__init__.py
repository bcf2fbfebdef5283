"""The HMM-SOM: a self-organising map whose nodes are hidden Markov models of one-bar melodies.

Source: Tanaka and Douzono, "The clustering of the phrase of MIDI music using HMM-SOM", 2009.
"""

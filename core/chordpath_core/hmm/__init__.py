"""Hidden Markov models on plain arrays.

Decoding takes logarithms: `log_start` (states,), `log_transitions[i, j]` for the move from state i
to j or a `StayOrSwitch`, and `log_scores` (frames, states). What is impossible is minus infinity.
Sources: Rabiner 1989; Müller, Fundamentals of Music Processing, chapter 5.
"""

from chordpath_core.hmm.decoding import FixedLagViterbi, viterbi
from chordpath_core.hmm.emissions import Discrete, Gaussian
from chordpath_core.hmm.inference import backward, forward, log_likelihood, posteriors
from chordpath_core.hmm.learning import HMM, baum_welch
from chordpath_core.hmm.transitions import StayOrSwitch

__all__ = [
    "HMM",
    "Discrete",
    "FixedLagViterbi",
    "Gaussian",
    "StayOrSwitch",
    "backward",
    "baum_welch",
    "forward",
    "log_likelihood",
    "posteriors",
    "viterbi",
]

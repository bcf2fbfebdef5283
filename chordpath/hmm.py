"""Hidden Markov models on plain arrays: Viterbi, forward-backward and Baum-Welch."""

from chordpath_core.hmm import (
    HMM,
    Discrete,
    FixedLagViterbi,
    Gaussian,
    StayOrSwitch,
    backward,
    baum_welch,
    forward,
    log_likelihood,
    posteriors,
    viterbi,
)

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

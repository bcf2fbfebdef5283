"""HMM algorithms, music theory, models and the decoder that both front ends share."""

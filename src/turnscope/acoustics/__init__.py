"""Frame-level features of audio: band levels, cepstra, cross-correlation and fundamental frequency variation.

Samples are 32-bit floats with a full scale of 1, at 16 kHz unless a module says otherwise. Docstrings give an array's
axes in brackets, as in [tracks, frames, bands].
"""

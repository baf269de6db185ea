"""Finding when each recorder started and how its clock drifts, from the bleed between tracks.

`lags` measures delays all along a recording, `links` fits a clock to each pair's delays, and `clocks` chains the pairs.
"""

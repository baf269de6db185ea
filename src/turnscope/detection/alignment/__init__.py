"""Finding when each recorder started, how its clock drifts and where it jumps, from the bleed between tracks.

`lags` probes a recording here and there, and `survey` tells from that which tracks are plainly in step. For the others,
`tracking` finds the `runs` of a pair's lag by `probing`, `links` judges them, and `lines` fits a clock to them.
`groups` merges linked tracks, `insertions` takes filler out, `clocks` puts the groups on one timeline, and
`refinement` corrects the result on the waveforms. `references` reads the starts that files state.
"""

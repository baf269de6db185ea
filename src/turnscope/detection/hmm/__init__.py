"""The thesis's detectors: hidden Markov models over Gaussian emissions (Laskowski 2011, chapters 11 and 13)."""

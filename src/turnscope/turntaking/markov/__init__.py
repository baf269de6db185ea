"""Turn-taking models that look at the last frame or the last few: those of the thesis, and n-grams."""

"""Audio files, streams and arrays, read in blocks on one clock.

Samples take three steps. A `Reader` decodes them, a `Source` resamples and shifts them onto the first track's clock,
and `Tracks` stacks all sources into blocks of one size.
"""

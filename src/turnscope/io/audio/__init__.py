"""Audio files, streams and arrays, read in blocks on one clock.

Samples take three steps. A `Reader` decodes them, a `Source` resamples and puts them on common time,
and `Tracks` stacks all sources into blocks of one size.
"""

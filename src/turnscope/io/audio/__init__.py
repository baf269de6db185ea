"""Audio files, streams and arrays, read in blocks on one clock."""

"""Detection and prediction on a stream, from the past alone."""

"""Detection and prediction on a stream, from the past alone.

A `Listener` passes each block to a feed, which finds starts and stops of speech (in audio, with the streaming
detector). The `TurnTracker` turns those into events, and predicts at each pause who speaks next.
"""

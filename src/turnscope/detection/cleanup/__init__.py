"""Undoing what the recording chain did to the tracks: mixing, changes of gain and faults."""

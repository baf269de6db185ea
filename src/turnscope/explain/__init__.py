"""What the talk is doing, without its words: dialog acts, attempts to amuse, hot spots and valence."""

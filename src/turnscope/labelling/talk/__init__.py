"""The default labellers of talk: dialog acts, attempts to amuse, hot spots and valence."""

"""Which files make a recording. Every command and every API call asks `search.discover`."""

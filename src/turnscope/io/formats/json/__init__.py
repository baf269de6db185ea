"""The JSON of speech recognisers, annotation tools and people's own scripts.

Nearly all of it is a list of segments, each of which may hold words. `schemas.py` says, as data, where each program
keeps those. `recognition.py` finds the schema of a file, or makes one from its keys or from `--columns`, and
`reader.py` reads any file by its schema. Only Lhotse's clocks and Label Studio's regions need code of their own.
"""

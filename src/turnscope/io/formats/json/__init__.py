"""The JSON of speech recognisers and speech toolkits.

`reader.py` tells which program wrote a file. The module for that program has a `Document`, the type that msgspec
validates the file against, and an `add_document` function, which adds the validated document to the transcripts.
"""

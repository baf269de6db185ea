"""The timing formats, one module each.

A module's `read` takes a `TimingFile` and returns the `Timings` of each recording in it. Its `render`, if the format
is also written, takes a `Conversation` and returns the file's text. `io/readers.py` and `io/writers.py` choose the
module.
"""

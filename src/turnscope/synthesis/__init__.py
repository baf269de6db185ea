"""Rendering conversations as audio: voices laid into timings, in simulated rooms."""

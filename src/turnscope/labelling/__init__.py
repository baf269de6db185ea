"""Labelling talk, conversations and people from timing alone."""

"""Matching labels to recordings, cross-validating, calibrating and scoring."""

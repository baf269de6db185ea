"""Analysing every recording under a folder, in parallel and resumably."""

"""The features by which the default models know a participant. Stored models depend on each value and its column."""

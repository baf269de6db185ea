"""The named features that the labellers of talk compute from segments, spans and utterances."""

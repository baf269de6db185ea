"""From any input to conversations: reading timings, or detecting speech in audio."""

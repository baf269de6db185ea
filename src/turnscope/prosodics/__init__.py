"""Frame-level prosody of each track, and the FFV spectrogram."""

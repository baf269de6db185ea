"""At each pause: will the speaker change, and to whom."""

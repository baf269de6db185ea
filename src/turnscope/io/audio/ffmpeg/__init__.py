"""Reading through FFmpeg: compressed audio, video, and any file whose headers cannot be trusted.

A file is cut into the `parts` that were joined to make it. The `survey` goes through each part's packets to find its
length, and the `timeline` says when each packet is due. The readers in `streams` then follow that plan.
"""

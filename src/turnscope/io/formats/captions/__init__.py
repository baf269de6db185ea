"""WebVTT, SubRip and the transcripts of meeting services."""

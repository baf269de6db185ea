"""From the tiers of Praat, ELAN and EXMARaLDA to participants.

`roles` says what names and types tell, and `content` what labels look like. `screening` and `judging` find the tiers
that are nobody, `selection` chooses among the rest or asks, and `report` tells the user. `conversion` is the entry.
"""

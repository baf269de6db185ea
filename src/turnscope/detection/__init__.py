"""Who speaks and laughs when, from one microphone track per participant. `pipeline` lists the stages in order."""

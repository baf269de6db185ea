"""When should a voice agent answer? Streams the demo meeting in blocks of 20 ms: python examples/agent.py

For live sound, push each block that your sound card or call gives you in the same way.
"""

from importlib.resources import files

import numpy as np
import soundfile

import turnscope as ts

BLOCK_SECONDS = 0.02

names = ["chair", "designer", "engineer", "tester"]
tracks = []
for name in names:
    samples, rate = soundfile.read(files("turnscope") / f"data/demo/{name}.opus")
    tracks.append(samples)
audio = np.column_stack(tracks)
block_size = round(BLOCK_SECONDS * rate)

listener = ts.Listener(names, rate, threshold=0.6)
for start in range(0, len(audio), block_size):
    for event in listener.push(audio[start : start + block_size]):
        if event.event == "speech_started":
            print(f"{event.decided:5.1f} s  {event.participant} is speaking")
        elif event.event == "turn_over":
            print(f"{event.decided:5.1f} s  {event.participant} seems done after {event.decided - event.time:.2f} s")
        elif event.event == "next_speaker":
            print(f"         {event.participant} is likeliest to go next ({event.p:.0%})")

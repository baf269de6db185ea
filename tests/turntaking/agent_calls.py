"""Made-up calls between a person and a voice agent."""

import numpy as np

import turnscope as ts

PAUSE_SECONDS = 0.3
MAX_OVERLAP_SECONDS = 0.5


def agent_call(reply):
    """A person with natural timing, and an agent who replies after `reply(rng)` seconds."""
    rng = np.random.default_rng(0)
    speech = {"agent": [], "caller": []}
    time = 0
    for _ in range(40):
        waits = {"caller": rng.normal(0.3, 0.5), "agent": reply(rng)}
        for name, wait in waits.items():
            if time:
                time += max(wait, -MAX_OVERLAP_SECONDS)
            for _ in range(rng.integers(1, 4)):
                end = time + 1.05 + rng.exponential(1)
                speech[name].append((time, end))
                time = end + PAUSE_SECONDS
            time -= PAUSE_SECONDS
    return ts.Conversation(speech)

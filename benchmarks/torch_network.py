"""The turn-taking network in PyTorch, as a peer for speed and a check on the NumPy one."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

import turnscope as ts
from turnscope.engines.network import Network
from turnscope.engines.regression import log_bernoulli
from turnscope.turntaking.neural.history import all_inputs
from turnscope.turntaking.neural.outputs import chosen, speech_outputs

torch.set_num_threads(1)


@torch.inference_mode()
def convolved(network: Network, inputs: np.ndarray) -> np.ndarray:
    """With PyTorch's dilated convolutions, on a whole recording."""
    w = {name: torch.tensor(array) for name, array in network.weights.items()}
    state = functional.conv1d(torch.from_numpy(inputs).permute(0, 2, 1), w["in"].T[..., None], w["in_bias"])
    for block in range(network.blocks):
        kernel = torch.stack([w["past"][block].T, w["now"][block].T], dim=2)
        hidden = functional.conv1d(functional.pad(state, (2**block, 0)), kernel, w["bias"][block], dilation=2**block)
        hidden += w["pool"][block].T @ state.amax(dim=0)
        state += functional.conv1d(hidden.relu_(), w["back"][block].T[..., None])
    return functional.conv1d(state.relu_(), w["out"].T[..., None], w["out_bias"]).permute(0, 2, 1).numpy()


@torch.inference_mode()
def multiplied(network: Network, inputs: np.ndarray) -> np.ndarray:
    """With matrix products, on a whole recording."""
    w = {name: torch.tensor(array) for name, array in network.weights.items()}
    state = torch.from_numpy(inputs) @ w["in"] + w["in_bias"]
    for block in range(network.blocks):
        hidden = state @ w["now"][block]
        hidden += state.amax(dim=0) @ w["pool"][block] + w["bias"][block]
        hidden[:, 2**block :] += (state @ w["past"][block])[:, : -(2**block)]
        state += hidden.relu_() @ w["back"][block]
    return (state.relu_() @ w["out"] + w["out_bias"]).numpy()


def score(form: Callable[[Network, np.ndarray], np.ndarray], talk: ts.Conversation) -> np.ndarray:
    """What `score` gives for the shipped model, with the network run by `form`."""
    model = ts.turn_taking_model("neural")
    frames = model.frames(talk)
    outputs = form(model.network, all_inputs(frames.speech, frames.laughter))[:, :-1]
    return log_bernoulli(chosen(outputs, speech_outputs(frames.before, frames.after)), frames.after).sum(axis=0)

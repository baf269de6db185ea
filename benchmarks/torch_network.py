"""The turn-taking network in PyTorch, as a peer for speed and a check on the NumPy one."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

import turnscope as ts
from turnscope.engines.network import Network
from turnscope.engines.regression import log_bernoulli
from turnscope.turntaking.neural.history import all_inputs
from turnscope.turntaking.neural.outputs import select_logits, speech_heads

torch.set_num_threads(1)


@torch.inference_mode()
def run_as_convolutions(network: Network, inputs: np.ndarray) -> np.ndarray:
    """Run a whole recording through PyTorch's dilated convolutions, which want channels before frames."""
    weights = {name: torch.tensor(array) for name, array in network.weights.items()}
    channels_first = torch.from_numpy(inputs).permute(0, 2, 1)
    state = functional.conv1d(channels_first, weights["in"].T[..., None], weights["in_bias"])
    for block, dilation in enumerate(network.dilations):
        kernel = torch.stack([weights["past"][block].T, weights["now"][block].T], dim=2)
        padded = functional.pad(state, (dilation, 0))
        hidden = functional.conv1d(padded, kernel, weights["bias"][block], dilation=dilation)
        hidden += weights["pool"][block].T @ state.amax(dim=0)
        state += functional.conv1d(hidden.relu_(), weights["back"][block].T[..., None])
    outputs = functional.conv1d(state.relu_(), weights["out"].T[..., None], weights["out_bias"])
    return outputs.permute(0, 2, 1).numpy()


@torch.inference_mode()
def run_as_products(network: Network, inputs: np.ndarray) -> np.ndarray:
    """Run a whole recording through matrix products."""
    weights = {name: torch.tensor(array) for name, array in network.weights.items()}
    state = torch.from_numpy(inputs) @ weights["in"] + weights["in_bias"]
    for block, dilation in enumerate(network.dilations):
        hidden = state @ weights["now"][block]
        hidden += state.amax(dim=0) @ weights["pool"][block] + weights["bias"][block]
        hidden[:, dilation:] += (state @ weights["past"][block])[:, :-dilation]
        state += hidden.relu_() @ weights["back"][block]
    return (state.relu_() @ weights["out"] + weights["out_bias"]).numpy()


def score(forward: Callable[[Network, np.ndarray], np.ndarray], talk: ts.Conversation) -> np.ndarray:
    """Return the log probabilities of the shipped model's `score`, with the network run by `forward`."""
    model = ts.turn_taking_model("neural")
    frames = model.frames(talk)
    outputs = forward(model.network, all_inputs(frames.speech, frames.laughter))[:, :-1]
    logits = select_logits(outputs, speech_heads(frames.before, frames.after))
    return log_bernoulli(logits, frames.after).sum(axis=0)

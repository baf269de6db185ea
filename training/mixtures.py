"""Fits the thesis's supervised models to simulated scenes: python -m training.mixtures"""

import turnscope as ts
from training.scenes import scenes
from training.shipping import ship


def fitted(step: float, count: int):
    """From so many scenes of each kind with laughter, and half as many without."""
    found = (item for laughing in (True, False) for _, item in scenes("training", count // (2 - laughing), laughing))
    return ts.train_mixtures(((item.tracks, item.rate, item.reference) for item in found), step)


if __name__ == "__main__":
    ship("mixtures", fitted(0.1, 18))

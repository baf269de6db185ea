"""Fit the thesis's supervised models to simulated scenes: python -m training.mixtures"""

from itertools import chain

import turnscope as ts
from training.scenes import scenes
from training.shipping import ship
from turnscope.detection.hmm.mixtures import Mixtures

STEP_SECONDS = 0.1
SCENES_OF_EACH_KIND = 18


def fit_mixtures(step: float, count: int) -> Mixtures:
    """Fit frames `step` seconds apart, of `count` scenes of each kind with laughter and half as many without."""
    with_laughter = scenes("training", count, laughing=True)
    without_laughter = scenes("training", count // 2, laughing=False)
    examples = ((scene.tracks, scene.rate, scene.reference) for _, scene in chain(with_laughter, without_laughter))
    return ts.train_mixtures(examples, step)


if __name__ == "__main__":
    ship("mixtures", fit_mixtures(STEP_SECONDS, SCENES_OF_EACH_KIND))

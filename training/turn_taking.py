"""Fit the shipped models of the thesis's family to the AMI training meetings: python -m training.turn_taking"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import turnscope as ts
from training.corpora import meetings
from turnscope.io.modelfile import SHIPPED

MODELS = {
    "independent": ts.Independent(),
    "do": ts.DO(),
    "edo": ts.EDO(),
    "gedo": ts.GeneralisedEDO(),
    "ising": ts.Ising(),
    "ngram": ts.NGram(),
}


def ship(name: str, save: Callable[[Path], None]) -> None:
    with TemporaryDirectory() as scratch:
        save(path := Path(scratch, f"{name}.npz"))
        (SHIPPED / path.name).write_bytes(path.read_bytes())


if __name__ == "__main__":
    talks = meetings("training")
    print(f"{len(talks)} meetings, {sum(talk.duration for talk in talks) / 3600:.1f} hours")
    for name, model in MODELS.items():
        ship(name, model.fit(talks).save)

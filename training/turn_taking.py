"""Fit the shipped models of the thesis's family to the AMI training meetings: python -m training.turn_taking"""

import turnscope as ts
from training.corpora import meetings
from training.shipping import ship

MODELS = {
    "independent": ts.Independent(),
    "do": ts.DO(),
    "edo": ts.EDO(),
    "gedo": ts.GeneralisedEDO(),
    "ising": ts.Ising(),
    "ngram": ts.NGram(),
}


if __name__ == "__main__":
    talks = meetings("training")
    print(f"{len(talks)} meetings, {sum(talk.duration for talk in talks) / 3600:.1f} hours")
    for name, model in MODELS.items():
        ship(name, model.fit(talks))

"""Fit the shipped models of the thesis's family to the AMI training meetings: python -m training.turn_taking"""

import turnscope as ts
from training.corpora import ami_meetings
from training.shipping import ship

MODELS = [ts.Independent(), ts.DO(), ts.EDO(), ts.GeneralisedEDO(), ts.Ising(), ts.NGram()]
SECONDS_PER_HOUR = 3600


def main() -> None:
    talks = ami_meetings("training")
    hours = sum(talk.duration for talk in talks) / SECONDS_PER_HOUR
    print(f"{len(talks)} meetings, {hours:.1f} hours")
    for model in MODELS:
        ship(model.kind, model.fit(talks))


if __name__ == "__main__":
    main()

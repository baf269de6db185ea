"""Valence in the GAP corpus, one group held out at a time: python -m benchmarks.valence

An utterance without a sentiment is neutral. The corpus has no laughter times: an utterance whose text has a `$` is
taken as laughter for its whole length, and as speech too if it has words.
"""

import csv
import re
from collections import defaultdict

import turnscope as ts
from benchmarks.labelling import show
from training.corpora import data_folder
from turnscope.core.time import TICKS_PER_SECOND, parse_time
from turnscope.engines.crossvalidation import group_folds
from turnscope.io.files import read_text
from turnscope.labelling.example import Example
from turnscope.labelling.talk.valence import ValenceLabeller
from turnscope.labelling.training.fitting import trained


def group(path) -> Example:
    speech, laughter, labels = defaultdict(list), defaultdict(list), []
    for row in csv.DictReader(read_text(path).splitlines()):
        if who := re.fullmatch(r"\d+\.(\D+)\.\d+", row["Participant"].strip()):
            span = sorted(parse_time(row[edge]) / TICKS_PER_SECOND for edge in ("Start", "End"))
            speech[who[1]] += [span] * bool(re.search(r"\w", row["Sentence"]))
            laughter[who[1]] += [span] * ("$" in row["Sentence"])
            sentiment = row["Sentiment"].strip().lower()
            labels.append(
                ts.Label(path.stem, who[1], sentiment if sentiment in ("positive", "negative") else "neutral", *span)
            )
    return Example(ts.Conversation(speech, path.stem, laughter=laughter), labels)


if __name__ == "__main__":
    groups = [group(path) for path in sorted((data_folder() / "corpora/gap").glob("*/Merged/*.csv"))]
    for cues in (("interaction",), ("laughter",), ("interaction", "laughter")):
        model = trained(
            ValenceLabeller(task="valence", cues=cues), groups, group_folds([[one] for one in groups], len(groups))
        )
        show(" + ".join(cues), model.validation)
    print(len(groups), "groups:", {score.label: score.count for score in model.validation.labels})

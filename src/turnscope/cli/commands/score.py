"""Measure diarisation and detection error against a reference."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import turnscope as ts
from turnscope.cli import display, options

_RATES = ["DER %", "Miss %", "False-alarm %", "Confusion %", "Precision %", "Recall %", "F %"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("reference", type=Path, metavar="REF", help="a timing file, a folder of them, or a corpus")
    text = "the timings to score, or audio to detect speech in"
    parser.add_argument("hypothesis", type=Path, metavar="HYP", help=text)
    text = "leave this much on each side of every reference edge unscored, as NIST does (default: 0)"
    parser.add_argument("--collar", type=options.seconds, default=0.0, metavar="SECONDS", help=text)
    parser.add_argument("--skip-overlap", action="store_true", help="leave overlap in the reference unscored")
    parser.add_argument("--by-name", action="store_true", help="pair speakers by their names, not for the least error")
    parser.add_argument("--eer", action="store_true", help="add the equal error rate, found by padding the hypothesis")
    text = "md-eval gives the figures of NIST's script, which pairs speakers before collars and leaves NON-LEX unscored"
    parser.add_argument("--convention", choices=["turnscope", "md-eval"], default="turnscope", help=text)
    parser.add_argument("--recording", metavar="NAME", help="score this recording of the reference only")
    options.add_uem(parser)
    options.add_detector(parser)
    options.add_timing_choices(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    from turnscope.loading.sets import load_pairs

    selection = options.selection_of(arguments)
    pairs, notes = load_pairs(arguments.reference, arguments.hypothesis, selection, arguments.detector)
    display.print_notes("score", notes)
    scores = [
        ts.score(
            reference,
            hypothesis,
            collar=arguments.collar,
            skip_overlap=arguments.skip_overlap,
            by_name=arguments.by_name,
            eer=arguments.eer,
            convention=arguments.convention,
        )
        for reference, hypothesis in pairs
    ]
    scores.append(ts.Score.pooled(scores))
    if arguments.json:
        display.print_json(scores)
    else:
        _print(scores)


def _print(scores: list[ts.Score]) -> None:
    """Percentages, with the pooled row last."""
    with_eer = scores[-1].detection.equal_error_rate is not None
    rows = []
    for score in scores:
        detection = score.detection
        rates = [score.der, score.miss, score.false_alarm, score.confusion]
        rates += [detection.precision, detection.recall, detection.f_score]
        if with_eer:
            rates.append(detection.equal_error_rate)
        cells = ["n/a" if rate is None else f"{100 * rate:.2f}" for rate in rates]
        rows.append([score.recording, f"{score.seconds.speech:.2f}", *cells])
    columns = ["Recording", "Speech s", *_RATES]
    display.print_rows([*columns, "EER %"] if with_eer else columns, rows)

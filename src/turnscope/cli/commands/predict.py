"""At each pause: will the speaker change, and to whom."""

from argparse import ArgumentParser, Namespace

import turnscope as ts
from turnscope.cli import display, options
from turnscope.core.errors import counted, printable


def add_arguments(parser: ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add_speaker_change_model(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    from turnscope.detection.api import examine_recording
    from turnscope.io.discovery.search import discover
    from turnscope.loading.api import conversation_of

    model = None
    if arguments.model:
        from turnscope.prediction.speaker_change import SpeakerChange

        model = SpeakerChange.of(arguments.model)
    for recording in discover(arguments.inputs, options.selection_of(arguments)).readable():
        if model and model.needs_audio and recording.audio:
            detection = examine_recording(recording, arguments.detector)
            talk = detection.conversation
            result = ts.predict(detection, model)
        else:
            talk = conversation_of(recording, arguments.detector)
            result = ts.predict(talk, model)
        display.print_notes(talk.name, talk.notes)
        if arguments.json:
            display.print_json([result])
        else:
            _print(result)


def _print(result: ts.Prediction) -> None:
    rows = []
    for pause in result.pauses:
        others = {name: probability for name, probability in pause.next.items() if name != pause.speaker}
        likeliest = max(others, key=others.__getitem__, default=None)
        guess = "" if likeliest is None else f"{likeliest} {others[likeliest]:.0%}"
        outcome = "went on" if pause.actual == pause.speaker else pause.actual or ""
        rows.append([pause.speaker, f"{pause.time:.2f}", f"{pause.p_shift:.0%}", guess, outcome])
    print(f"{printable(result.recording)}: {counted(len(rows), 'pause')}")
    if rows:
        display.print_rows(["speaker", "stops, s", "speaker change", "likeliest other", "in fact"], rows)

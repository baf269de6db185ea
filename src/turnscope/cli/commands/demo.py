"""Analyse the example meeting that ships with turnscope."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import turnscope as ts
from turnscope.cli import options
from turnscope.cli.commands.analyze import save_and_show


def add_arguments(parser: ArgumentParser) -> None:
    text = "default: %(default)s"
    parser.add_argument("-o", "--output", type=Path, default="turnscope-demo", metavar="DIR", help=text)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    save_and_show([ts.demo()], arguments.output, "link", arguments.json)

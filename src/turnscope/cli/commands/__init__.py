"""One module for each command, with `add_arguments` and `run`. The module's docstring is the command's help.

Each imports the library only when it runs, so that small jobs and `--help` start quickly.
"""

"""`python -m turnscope`."""

import sys

from turnscope.cli.main import program

if __name__ == "__main__":
    sys.exit(program())

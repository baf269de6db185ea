"""Run every part, or those that are named: python -m benchmarks.messy [development] [PART...]"""

import sys

from benchmarks.messy import clocks, containers, echo, mixes, recordings

PARTS = {"recordings": recordings, "clocks": clocks, "echo": echo, "mixes": mixes, "containers": containers}

if __name__ == "__main__":
    split = "development" if "development" in sys.argv else "test"
    for name in [word for word in sys.argv[1:] if word != split] or PARTS:
        print(f"\n## {name}\n", flush=True)
        PARTS[name].main(split)

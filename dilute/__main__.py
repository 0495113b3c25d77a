"""Where the program starts, as `dilute` and as `python -m dilute`."""

import gc
import sys
from pathlib import Path


def start() -> None:
    from dilute.cli.interrupts import obey_interrupts
    from dilute.cli.main import main

    try:
        with obey_interrupts():
            main()
    finally:
        gc.freeze()  # or Python spends a third of a second collecting numba's objects as it exits


if __name__ == "__main__":
    # `-m` puts the working folder first, where a user's `mining.py` would hide our package.
    if not sys.flags.safe_path and Path(sys.path[0]) != Path(__file__).parents[1]:
        del sys.path[0]
    start()

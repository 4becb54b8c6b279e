# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The `pumice` command."""

import os
import signal
import sys

from pumice import _core


def main() -> None:
    # Python's own handlers would never get to run.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    words = [b"pumice", *map(os.fsencode, sys.argv[1:])]
    sys.exit(_core.run_tool(words, [sys.executable, "-P", "-m", "pumice"]))


if __name__ == "__main__":
    main()

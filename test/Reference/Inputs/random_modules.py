"""The bounds admit NumPy's answers for the modules of a `utils/fuzz --print`."""

import sys

from compare import report

report(list(enumerate(sys.stdin.read().split("// -----\n"))), drop=False)

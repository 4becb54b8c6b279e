# Each benchmark starts, and one that needs NumPy says so to a Python without it.
#
# RUN: %python %s %root/bench

import os
import sys
from pathlib import Path

from pumice_tool import DONE, UNAVAILABLE, attempt, run

bench = Path(sys.argv[1])
del os.environ["PYTHONPATH"]
# The peer has a Python of its own, and so has models.py, for PyTorch.
scripts = [
    path
    for path in sorted(bench.rglob("*.py"))
    if '"__main__"' in path.read_text()
    and not {"peer", "models.py"} & {*path.parts[-2:]}
]
assert len(scripts) > 15, scripts
for script in scripts:
    assert run(sys.executable, "-B", script, "--help").startswith("usage: "), script
    # -S hides the installed packages.
    bare = attempt(sys.executable, "-BS", script, "--help")
    if bare.status != DONE:
        bare.check(UNAVAILABLE, "this needs NumPy")

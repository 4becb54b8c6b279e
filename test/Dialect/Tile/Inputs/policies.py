"""Verifies each module under the three policies, with and without narrowing.

The targets take turns. Settings that give the same code share one run.
"""

import itertools
import pathlib
import sys

from pumice_tool import run
from tiles import WAVE_SIZES

modules = sorted(pathlib.Path(sys.argv[1]).glob("*.mlir"))
assert modules
for module, target in zip(modules, itertools.cycle(WAVE_SIZES)):
    passed = set()
    for policy in ["cost", "negligible", "first"]:
        for narrowing in [[], ["--no-narrow-loads"]]:
            flags = [module, "--arch", target, "--layout-policy", policy, *narrowing]
            code = run("pumice", "compile", *flags, "--emit", "thread")
            if code not in passed:
                print(*flags, flush=True)
                run("pumice", "run", *flags, "--verify")
                passed.add(code)

# TFLOPS count a module's own operations: no padding, and nothing that a mask skips.
#
# RUN: %python %s %corpus %t

import json
import sys
from math import isclose
from pathlib import Path

from pumice_tool import run

corpus, stem = Path(sys.argv[1]), sys.argv[2]


def count(module):
    """The launch file's operations, and those behind the modelled TFLOPS."""
    files = ["-o", f"{stem}.hsaco", "--launch-json", f"{stem}.json"]
    run("pumice", "compile", "-", "--arch=gfx942", *files, text=module)
    sample = ["pumice", "sim", f"{stem}.json", "--sample", "--stats-json=-"]
    stats = json.loads(run(*sample))
    declared = json.loads(Path(f"{stem}.json").read_text())["operations"]
    return declared, stats["modelled_tflops"] * stats["modelled_microseconds"] * 1e6


declared, counted = count(run("pumice", "gen", "-t f16 -g 3 -m 257 -n 130 -k 1001"))
assert declared == 2 * 3 * 257 * 130 * 1001
assert isclose(counted, declared, rel_tol=1e-3)

declared, counted = count((corpus / "models/attention_causal_d128.mlir").read_bytes())
assert 0.5 < counted / declared < 0.6

# Each command of a batch starts afresh, and a failure ends only its own.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import json
import re
from pathlib import Path

from pumice_tool import attempt


def batch(*lines):
    done = attempt("pumice", "batch", text="\r\n".join(lines))
    statuses = re.findall(r"^pumice: exit status (\d+)$", done.output, re.MULTILINE)
    return done.status, list(map(int, statuses))


assert batch(
    "\ufeffgen -t f16 -m 64 -n 64 -k 64 -o 'a gemm.mlir'",
    "",
    "# A comment.",
    "compile missing.mlir -o missing.hsaco",
    "compile 'a gemm.mlir' --arch gfx1100 -o k --launch-json first.json",
    "compile 'a gemm.mlir' -o k --launch-json second.json",
    "tune 'a gemm.mlir' --json -o times.json",
    "tune 'a gemm.mlir' --json --list",
) == (1, [0, 1, 0, 0, 0, 1])
first, second, times = (
    json.loads(Path(name + ".json").read_text())
    for name in ("first", "second", "times")
)
assert (first["arch"], second["arch"]) == ("gfx1100", "gfx942")
assert times == sorted(times, key=lambda row: row["modelled_microseconds"])
decimals = re.findall(r'_microseconds": \d+\.(\d+)', Path("times.json").read_text())
assert list(map(len, decimals)) == [2] * 2 * len(times), decimals
assert {row["rank"]: row["config"] for row in times}[1] == second["perf_config"]

assert batch("targets", "targets") == (0, [0, 0])
for line in ["run -", "run --help", "--version", "batch", "run --typo", "compile"]:
    assert batch(line, "targets") == (1, [1, 0]), line

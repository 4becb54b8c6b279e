# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Usage: same_kernel.py CLIENT FOLDER"""

import re
import sys
from pathlib import Path

from pumice_tool import attempt, run

client, folder = sys.argv[1:]
path = Path(client + ".mlir")
PIPELINES = [f"--rock-{name}-pipeline" for name in ("highlevel", "kernel", "backend")]
TARGETS = ["gfx1100", "gfx1030", "gfx1250"], ["gfx1201", "gfx942"]


def unescape(text):
    return re.sub(
        rb"\\(\\|..)", lambda m: bytes.fromhex(m[1].decode().replace("\\", "5C")), text
    )


retried = 0
for number, source in enumerate(sorted(Path(folder).glob("*.mlir"))):
    for target in TARGETS[number % 2]:
        print(source.name, target, flush=True)
        path.write_text(
            re.sub(r'arch = "[^"]*"', f'arch = "{target}"', source.read_text())
        )
        code = attempt("pumice", "compile", path, "-o", "-").check().data
        assert attempt(client, path, target).check().data == code
        printed = run("pumice-opt", path, *PIPELINES).encode()
        strings = re.findall(rb'"(\\7FELF[^"]*)"', printed)
        assert list(map(unescape, strings)) == [code]
        notes = run("llvm-readelf", "--notes", "-", text=code)
        assert re.search(r"private_segment_fixed_size: 0\n", notes), notes
        first = run("pumice", "tune", path, "--list").split()[0]
        retried += first not in run("pumice", "compile", path, "--emit", "schedule")
assert retried, "no config that ranks first spills; add a module whose does"

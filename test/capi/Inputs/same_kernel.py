# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Usage: same_kernel.py CLIENT FOLDER"""

import re
import subprocess
import sys
from pathlib import Path

client, folder = sys.argv[1:]
path = Path(client + ".mlir")
PIPELINES = [f"--rock-{name}-pipeline" for name in ("highlevel", "kernel", "backend")]
TARGETS = ["gfx1100", "gfx1030", "gfx1250"], ["gfx1201", "gfx942"]


def run(*command, stdin=None):
    return subprocess.check_output(command, input=stdin)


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
        code = run("pumice", "compile", path, "-o", "-")
        assert run(client, path, target) == code
        strings = re.findall(rb'"(\\7FELF[^"]*)"', run("pumice-opt", path, *PIPELINES))
        assert list(map(unescape, strings)) == [code]
        notes = run("llvm-readelf", "--notes", "-", stdin=code)
        assert re.search(rb"private_segment_fixed_size: 0\n", notes), notes
        first = run("pumice", "tune", path, "--list").split()[0]
        retried += first not in run("pumice", "compile", path, "--emit", "schedule")
assert retried, "no config that ranks first spills; add a module whose does"

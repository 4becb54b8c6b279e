# RUN: %python %s %corpus/small gfx950 gfx1201
"""A file that is embedded in a project must not trip that project's warnings."""

import sys
from pathlib import Path

from routes import build_hip, emit

modules = sorted(Path(sys.argv[1]).glob("*.mlir"))
assert modules
for module in modules:
    for arch in sys.argv[2:]:
        print(module.name, arch, flush=True)
        source = emit(module.read_text(), "hip", "--arch", arch)
        build_hip(source, "-S", "-emit-llvm", "-O0")

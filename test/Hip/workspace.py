# RUN: %python %s %S/../Device/Inputs/split.mlir %t
"""A kernel that merges in a workspace, through clang."""

import json
import re
import sys
from pathlib import Path

from pumice_tool import run
from routes import build_hip, compile_module, emit

module, stem = Path(sys.argv[1]).read_text(), Path(sys.argv[2])

for arch in ["gfx942", "gfx950", "gfx1100", "gfx1201"]:
    print(arch, flush=True)
    flags = ["--arch", arch, "--perf-config", "gemm:numSplits=4"]
    run("pumice", "run", "-", "--verify", "--route", "hip", *flags, text=module)

    launch = compile_module(module, "--route", "hip", *flags)[1]
    assert launch == compile_module(module, *flags)[1]
    source = emit(module, "hip", *flags)
    assert f"workspace_bytes = {launch['workspace_bytes']};" in source
    assert "must not\n// overlap" in source

    # The command in the heading keeps the fences, waits and cache policies too.
    code, file = stem.with_suffix(".hsaco"), stem.with_suffix(".json")
    code.write_bytes(build_hip(source))
    file.write_text(json.dumps(launch | {"hsaco": code.name}))
    run("pumice", "sim", file)
    assembly = run("llvm-objdump", "-d", code)
    assert "global_atomic_add" in assembly
    if arch in ("gfx942", "gfx950"):
        assert re.search(r"buffer_store.* sc1", assembly)

assert "overlap" not in emit(module, "hip", "--no-workspace")

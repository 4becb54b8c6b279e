# RUN: %python %s %corpus %t
"""The command in a file's heading gives code that has its wait states."""

import re
import sys
from pathlib import Path

from pumice_tool import run
from routes import build_hip, emit

corpus, code = Path(sys.argv[1]), Path(sys.argv[2])
# A wide store after arithmetic, a branch after an MFMA, and much dual issue.
MODULES = ["models/attention_causal_d128", "small/attn_lse", "small/reduce_conv_mean"]

for name in MODULES:
    module = (corpus / f"{name}.mlir").read_text()
    for arch in ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"]:
        print(name, arch, flush=True)
        code.write_bytes(build_hip(emit(module, "hip", "--arch", arch)))
        run("pumice", "wait-states", code)
        assembly = run("llvm-objdump", "-d", code)
        assert "s_endpgm" in assembly and "v_dual_" not in assembly
        if arch in ("gfx942", "gfx950"):
            assert "v_fma_mix" not in assembly
            assert not re.search(r"buffer_store_dwordx4 .*\], s\d", assembly)
        if arch == "gfx1100":
            assert "v_mov_b16" not in assembly and "v_cndmask_b16" not in assembly
        if arch == "gfx950":
            assert not re.search(r"v_pk_(fma|mul|add)_f32", assembly)

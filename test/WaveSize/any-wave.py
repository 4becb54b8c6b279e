# RUN: %python %s %corpus/small
"""A kernel that claims any wave size has no lane operation, and runs in either."""

import re
import sys
from pathlib import Path

import numpy as np
from routes import build_hip, compile_module, emit, row_type, simulate

IN_HIP = r"mfma|wmma|dpp|permlane|ds_b?permute|swizzle|read\w*lane|ballot|mbcnt|_tr\d"
IN_ASSEMBLY = IN_HIP + r"|writelane|row_|quad_perm"


def reversal(chip, wave_size, barrier="tile.barrier"):
    """Reverses 128 numbers through LDS."""
    return f"""
    !row = {row_type(128, wave_size)}
    !all = memref<128xf32>
    !lds = !tile.lds<1 x 128 x f32>
    func.func @reverse(%x: !all, %y: !all) attributes {{rock.arch = "{chip}",
        tile.grid = 1, tile.waves = {128 // wave_size}, tile.lds_bytes = 512}} {{
      %lds = tile.lds_alloc at 0 : !lds
      %0 = tile.load %x <(128) -> d0> : !all -> !row
      tile.lds_store %0, %lds <(128) -> d0> : !row, !lds
      {barrier}
      %1 = tile.lds_load %lds <(128) -> 127 - d0> : !lds -> !row
      tile.store %1, %y <(128) -> d0> : !row, !all
      return
    }}"""


def is_any_wave(module, *flags):
    """The claim, once it has been held against the text of both routes."""
    claim = compile_module(module, *flags)[1]["any_wave_size"]
    source = emit(module, "hip", *flags)
    assert f"any_wave_size = {str(claim).lower()};" in source
    if claim:
        assert not re.search(IN_HIP, source), module
        assert not re.search(IN_ASSEMBLY, emit(module, "asm", *flags)), module
        assert not re.search(IN_ASSEMBLY, build_hip(source, "-S").decode()), module
    return claim


# gfx1030 has no matrix instruction, so some of its kernels are free of lanes.
paths = sorted(Path(sys.argv[1]).glob("*.mlir"))
claims = [is_any_wave(path.read_text(), "--arch", "gfx1030") for path in paths]
print(f"{sum(claims)} of {len(claims)} modules allow any wave size on gfx1030")
assert any(claims) and not all(claims)

# The patterns do find the lane operations of a tied kernel.
gemm = Path(sys.argv[1], "gemm_f16_plain.mlir").read_text()
for chip in ("gfx942", "gfx1100"):
    assert not is_any_wave(gemm, "--arch", chip)
    assert re.search(IN_HIP, emit(gemm, "hip", "--arch", chip))
    assert re.search(IN_ASSEMBLY, emit(gemm, "asm", "--arch", chip))

# The same source gives the same result in waves of twice the size.
assert is_any_wave(reversal("gfx942", 64))
data = np.arange(128, dtype=np.float32)
for chip in ("gfx1100", "gfx1201"):
    module = reversal(chip, 32)
    assert is_any_wave(module)
    launch = compile_module(module)[1] | {"wave_size": 64}
    code = build_hip(emit(module, "hip"), "-mwavefrontsize64")
    assert (simulate(code, launch, data, [128], "float32") == data[::-1]).all()

    # Without the barrier it is tied, and its source will not build that way.
    tied = reversal(chip, 32, barrier="")
    assert not is_any_wave(tied)
    errors = build_hip(emit(tied, "hip"), "-mwavefrontsize64", status=1)
    assert "this kernel needs waves of 32 lanes" in errors

# Tiles do not show every lane operation: thread code has the last word.
thread = emit(reversal("gfx1100", 32), "thread")
assert is_any_wave(thread)
for name in ("amdgcn.wave.barrier", "donothing"):
    call = f'llvm.call_intrinsic "llvm.{name}"() : () -> ()\nllvm.return'
    assert not is_any_wave(thread.replace("llvm.return", call))

"""Builds small code objects and runs them under `pumice sim`, for the tests.

As a program it takes a file of assembly: harness.py FILE ARCH [OPTION]...
"""

import argparse
import json
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pumice_tool

MAIN_TARGETS = ("gfx942", "gfx950", "gfx1100", "gfx1201")

# The body starts with the pointers of the first four arguments in s[8:15], the
# workgroup's number in s16 and the work-item's in v0. The macros hide what the
# generations spell differently.
TEMPLATE = """
.set GFX, {generation}
.macro wait_lds count=0
  .if GFX == 12
    s_wait_dscnt \\count
  .else
    s_waitcnt lgkmcnt(\\count)
  .endif
.endm
.macro wait_load count=0
  .if GFX == 12
    s_wait_loadcnt \\count
  .else
    s_waitcnt vmcnt(\\count)
  .endif
.endm
.macro wait_scalar count=0
  .if GFX == 12
    s_wait_kmcnt \\count
  .else
    s_waitcnt lgkmcnt(\\count)
  .endif
.endm
.macro barrier
  .if GFX == 12
    s_barrier_signal -1
    s_barrier_wait -1
  .else
    s_barrier
  .endif
.endm
.text
.p2align 8
.globl test
.protected test
.type test,@function
test:
.if .amdgcn.gfx_generation_number == 12 && .amdgcn.gfx_generation_minor == 5
  s_mov_b64 s[64:65], 0
  v_nop
  global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE
.endif
  s_load_dwordx8 s[8:15], s[0:1], 0
  s_mov_b32 s16, {workgroup}
  wait_scalar
{body}
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel test
  .amdhsa_kernarg_size 32
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_next_free_vgpr {vgprs}
  .amdhsa_next_free_sgpr 64
  {extra}
.end_amdhsa_kernel
"""


def generation(arch):
    return 9 if arch.startswith("gfx9") else int(arch[3:5])


def wave_size(arch):
    return 64 if generation(arch) == 9 else 32


@cache
def assemble(body, arch, vgprs=64, features="", accum_offset=256):
    """The code object of a kernel `test` with this body."""
    extra = ".amdhsa_wavefront_size32 1" if wave_size(arch) == 32 else ""
    if arch in ("gfx90a", "gfx942", "gfx950", "gfx9-4-generic"):
        extra = f".amdhsa_accum_offset {min(vgprs, accum_offset)}"
    text = TEMPLATE.format(
        generation=generation(arch),
        workgroup="ttmp9" if generation(arch) == 12 else "s2",
        body=body,
        vgprs=vgprs,
        extra=extra,
    )
    return link(text, arch, features)


def link(text, arch, features=""):
    """The code object of a whole file of assembly."""
    with tempfile.TemporaryDirectory() as name:
        built, linked = Path(name, "o"), Path(name, "hsaco")
        target = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={arch}", f"-mattr={features}"]
        pumice_tool.run("llvm-mc", *target, "-filetype=obj", "-o", built, text=text)
        pumice_tool.run("ld.lld", "-shared", built, "-o", linked)
        return linked.read_bytes()


@cache
def compile_hip(source, arch, *flags):
    with tempfile.TemporaryDirectory() as name:
        linked = Path(name, "hsaco")
        device = ["-xhip", "--cuda-device-only", "-nogpuinc", "-nogpulib"]
        target = [f"--offload-arch={arch}", "--no-gpu-bundle-output"]
        pumice_tool.run("clang", *device, *target, "-O2", *flags, source, "-o", linked)
        return linked.read_bytes()


def options_for_clang(arch):
    """clang 22 knows neither gfx1250's entry sequence nor its hazards with VOPD."""
    return ["--no-wait-states"] if arch == "gfx1250" else []


@dataclass
class Output:
    shape: tuple
    dtype: str = "uint32"
    strides: tuple = ()
    zero_prefill: bool = False


@dataclass
class Result:
    status: int
    text: str
    stats: dict
    outputs: list


def describe(argument, index, folder):
    """An argument is an array, an Output, or the size of a synthetic input."""
    entry = {"name": f"arg{index}", "role": "input", "offset": 8 * index, "size": 8}
    if isinstance(argument, Output):
        return entry | vars(argument) | {"role": "output"}
    if isinstance(argument, int):
        return entry | {"bytes": argument}
    np.save(folder / f"in{index}.npy", argument)
    return entry | {"file": f"in{index}.npy"}


def write_launch(folder, code, arch, args, grid=1, block=0, lds=0, symbol="test"):
    def triple(extent):
        return extent if isinstance(extent, tuple) else (extent, 1, 1)

    (folder / "kernel.hsaco").write_bytes(code)
    launch = {
        "arch": arch,
        "hsaco": "kernel.hsaco",
        "symbol": symbol,
        "grid": triple(grid),
        "block": triple(block or wave_size(arch)),
        "wave_size": wave_size(arch),
        "dynamic_lds_bytes": lds,
        "kernarg_bytes": 8 * len(args),
        "args": [describe(arg, index, folder) for index, arg in enumerate(args)],
    }
    (folder / "launch.json").write_text(json.dumps(launch, indent=1))
    return folder / "launch.json"


def attempt(code, arch, args=(), options=(), **shape):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stats = folder / "stats.json"
        command = ["pumice", "sim", write_launch(folder, code, arch, args, **shape)]
        command += ["--stats-json", stats, *options]
        if "--sample" not in options:
            command += ["--save-outputs", folder]
        done = pumice_tool.attempt(*command)
        return Result(
            done.status,
            done.printed,
            json.loads(stats.read_text()) if stats.exists() else {},
            [np.load(file) for file in sorted(folder.glob("arg*.npy"))],
        )


def run(code, arch, args=(), options=(), **shape):
    result = attempt(code, arch, args, options, **shape)
    assert result.status == pumice_tool.DONE, f"{arch}: {result.text}"
    return result


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("arch")
    parser.add_argument("--set", action="append", default=[], help="define a symbol")
    parser.add_argument("--waves", type=int, default=1)
    parser.add_argument("--grid", type=int, default=1)
    parser.add_argument("--stride", type=int, default=1, help="of the output")
    given, options = parser.parse_known_args()
    body = "".join(f".set {name}, 1\n" for name in given.set) + given.file.read_text()
    result = attempt(
        assemble(body, given.arch),
        given.arch,
        [np.arange(256, dtype=np.uint32), Output((256,), strides=(given.stride,))],
        options,
        grid=given.grid,
        block=given.waves * wave_size(given.arch),
        lds=4096,
    )
    print(result.text)
    sys.exit(result.status)


if __name__ == "__main__":
    main()

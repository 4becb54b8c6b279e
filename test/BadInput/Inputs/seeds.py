"""Writes what each fuzzer of FuzzParsers.cpp starts from: seeds.py FOLDER."""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[2] / "Simulator" / "Inputs"))
import harness  # noqa: E402

GEMM = """
!t = !migraphx.shaped<48x48xf32, 48x1>
func.func @gemm(%a: !t, %b: !t) -> !t attributes {rock.arch = "gfx942"} {
  %0 = migraphx.dot %a, %b : !t, !t -> !t
  return %0 : !t
}
"""
CONFIGS = [
    "gemm:mPerBlock=128,nPerBlock=64,kPerBlock=32,numWaves=4,numStages=2",
    "attn:mPerBlockG0=64,nPerBlockG1=0,splitKFactor=3,gridGroupSize=2",
    "gemm:v1:64,64,64,1,1,4,16,1,2,0,0",
    "v3:16,32,8,16,16,8,3,2,2,1,1",
    "attn:v3:256,256,256,256,32,32,16,8,1,1,2,0,1",
    "64,32,32,4,2,2",
]
# Numbers on both sides of each width, which bytewise mutation rarely spells.
EDGES = [str(2**bits + step) for bits in (20, 31, 32, 56, 63, 64) for step in (-1, 0)]


def pumice(*words):
    return subprocess.check_output(["pumice", *words], input=GEMM.encode())


def arrays():
    values = np.arange(6).reshape(1, 2, 3)
    for array in (values > 2, np.asfortranarray(values, ">f8"), np.float16(1)):
        for version in (1, 2, 3):
            file = io.BytesIO()
            np.lib.format.write_array(file, np.asarray(array), (version, 0))
            yield file.getvalue()


def launch_files():
    launch = json.loads(pumice("compile", "-", "-o=/dev/null", "--launch-json=-"))
    yield json.dumps(launch)
    launch["args"][2] |= {"shape": [3, 4], "strides": [3, 2], "rtol": 0.1, "file": "y"}
    launch["args"][1] = {"name": "n", "role": "scalar", "offset": 8, "size": 4}
    yield json.dumps(launch)


def code_objects():
    for arch in harness.MAIN_TARGETS:
        yield pumice("compile", "-", "-o=-", "--arch", arch, "--perf-config=gemm:")
        body = "v_lshlrev_b32 v1, 2, v0\n ds_read_b32 v2, v1\n wait_lds\n barrier"
        yield harness.assemble(body, arch).replace(b"test", b"gemm")


def tables():
    key = pumice("tune", "-").decode().split("key: ")[1].splitlines()[0]
    return [f"# arch\tconfig\r\n\r\n{key}\t{config}\r\n" for config in CONFIGS]


SEEDS = {
    "shaped-type": ["2x?x3xf16, 0x?x1", "f32", "4x1xui4, 1x9", "3xf8E4M3FNUZ, 2"],
    "arch": ["gfx942", "amdgcn-amd-amdhsa:gfx90a:sramecc+:xnack-", "gfx11-generic"],
    "config": CONFIGS,
    "tuning-table": tables(),
    "npy": arrays(),
    "launch-file": launch_files(),
    "code-object": code_objects(),
}

root = Path(sys.argv[1])
for parser, seeds in SEEDS.items():
    (root / parser).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        data = seed.encode() if isinstance(seed, str) else seed
        (root / parser / f"seed{number}").write_bytes(data)
(root / "words").write_text("".join(f'"{word}"\n' for word in [*EDGES, "-1", "?"]))

"""Writes what each fuzzer of FuzzParsers.cpp starts from: seeds.py FOLDER."""

import io
import json
import sys
from pathlib import Path

import harness
import numpy as np
import pumice_tool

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
LINES = [
    "-t f16 -transB true -g 2 -m 64 -n 48 -k 32 -dynamic m:512:8,k",
    "gfx950\t256\t8\t-t f4E2M1FN -scaledGemm true -transScaleA -out_datatype f16",
    "-t fp8_bf8 --m=5 -supportsSplitK true # a comment",
    "-t bf16 -m 20 -n 30 -k 8 -gemmO 16 -transC -transO",
    "MIOpenDriver convfp16 -n 2 -c 8 -H 9 -W 9 -k 4 -y 3 -x 3 -p 1 -q 1 -u 2 -v 2 -b 1",
    "conv -F 2 -g 2 -c 8 -k 4 -l 2 -j 1 -f N01GC -I NHWC -O NC01G -dynamic n,H:64",
    "convint8 -F 1 -W 11x12 -x 3x3 -q 1x0 -z same",
    "conv -F 4 --spatial_dim 3 --in_d 4 --fil_d 2 --pad_d 1 --conv_stride_d 2",
    "conv -m trans -u 2 -Y 1 -X 0 -c 4 -k 4",
    "convfp16 -n 1 -c 8 -k 8 -gemmO 8 -dynamic W",
    "-t i8 -num_heads_q 4 -num_heads_kv 2 -with-attn-scale -with-attn-bias -transBias",
    "-seq_len_q 16 -seq_len_k 64 -head_dim_qk 8 -head_dim_v 8 -split_kv 2 -return_lse",
    "-t f16 -causal -transK -sliding_window_look_back 8 -dynamic g,seq_len_k:512",
]
HINTS = [
    'arg0 = "packed", arg0_length0 = {name = "n", typical = 2, max = 8}',
    "arg0_length2 = {max = 33, typical = 9}, arg0_length0 = {max = 4, divisor = 2}",
    'arg0_stride1 = {name = "s", divisor = 8}, arg2_stride0 = {name = "s", max = 999}',
    "op0_length2 = {typical = 4, divisor = 2}, result0_length1 = {max = 4096}",
]
# Numbers on both sides of each width, which bytewise mutation rarely spells.
EDGES = [str(2**bits + step) for bits in (20, 31, 32, 56, 63, 64) for step in (-1, 0)]


def pumice(*words, module=None):
    return pumice_tool.attempt("pumice", *words, text=module or GEMM).check().data


def arrays():
    values = np.arange(6).reshape(1, 2, 3)
    for array in (values > 2, np.asfortranarray(values, ">f8"), np.float16(1)):
        for version in (1, 2, 3):
            file = io.BytesIO()
            np.lib.format.write_array(file, np.asarray(array), (version, 0))
            yield file.getvalue()


def describe_launch(*flags, module=None):
    words = "compile", "-", "-o=/dev/null", "--launch-json=-", *flags
    return json.loads(pumice(*words, module=module))


def launch_files():
    launch = describe_launch()
    yield json.dumps(launch)
    launch["args"][2] |= {"shape": [3, 4], "strides": [3, 2], "rtol": 0.1, "file": "y"}
    launch["args"][1] = {"name": "n", "role": "scalar", "offset": 8, "size": 4}
    yield json.dumps(launch)
    module = pumice("gen", *"conv -n 2 -c 8 -k 8 -u 2 -dynamic n,H:64:2".split())
    module = module.replace(b"@convolution", b"@f")
    yield json.dumps(describe_launch(module=module))
    # This one has tensor maps.
    config = "gemm:mPerBlock=64,kPerBlock=64,matrixInstrNonkdim=64,numStages=4"
    flags = "--arch=sm_90a", "--emit=ptx", "--perf-config", config
    module = pumice("gen", *"-t f16 -transB true -dynamic m:8192".split())
    yield json.dumps(describe_launch(*flags, module=module))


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
    "problem-line": LINES,
    "size-hints": HINTS,
    "formula": ["min((m + 63) // 64 * 4, 304)", "max(n - maximum, 0) % (1 - m)"],
    "sizes": ["n=3,h=7,arg0_stride2=6", "result0_length1=256,result0_stride0=999"],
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

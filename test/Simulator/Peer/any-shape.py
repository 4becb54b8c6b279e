# The kernels that bench/problems.py times give what `pumice run --verify` does,
# with hazards on. Each line reaches another path, on ragged shapes.
#
# RUN: rm -rf %t && mkdir -p %t && cd %t
# RUN: %triton %s

import json
from pathlib import Path

import numpy as np
from configs import TARGETS
from launches import build, plan
from pumice_tool import run
from shapes import Inexpressible, Operand, read_layer
from shortlists import shortlist

# Relative and absolute. bf16 has three bits fewer than f16.
TOLERANCES = {"float32": 1e-4, "float16": 4e-3, "bfloat16": 32e-3, "int32": 0}
rng = np.random.default_rng(1)


def sample(operand):
    if operand.dtype == "int8":
        return rng.integers(-128, 128, operand.shape, dtype=np.int8)
    # Sixteenths are exact in every type.
    values = rng.integers(-16, 17, operand.shape) / 16
    return values.astype("f2" if operand.dtype == "float16" else "f4")


def check(arch, line, wanted=lambda config: True):
    """Runs the first config of the line's shortlist that is `wanted`."""
    print(arch, line, flush=True)
    Path("module.mlir").write_text(run("pumice", "gen", line))
    layer = read_layer(Path("module.mlir").read_text())
    launches = plan(layer, next(filter(wanted, shortlist(layer, arch))), arch)
    operands = [it for it in vars(layer).values() if isinstance(it, Operand)]
    results = [it for it in operands if it.name in ("out", "lse")]
    files = []
    for it in operands:
        if it in results:
            files += ["--output", f"{it.name}.expected.npy"]
        else:
            np.save(it.name, sample(it))
            files += ["--input", f"{it.name}.npy"]
    run("pumice", "run", "module.mlir", "--verify", *files)

    # The simulator lays arrays out as it is told, so misread strides would pass.
    run(
        "pumice",
        "compile",
        "module.mlir",
        "-o",
        "own.hsaco",
        "--launch-json",
        "own.json",
    )
    own = json.loads(Path("own.json").read_text())["args"]
    assert [tuple(it["strides"]) for it in own] == [it.strides for it in operands]

    for launch in launches:
        description = build(launch, Path())
        assert description["dynamic_lds_bytes"] <= TARGETS[arch].lds_limit
        for argument in description["args"]:
            if argument["role"] == "input":
                argument["file"] = f"{argument['name']}.npy"
        Path("launch.json").write_text(json.dumps(description))
        run("pumice", "sim", "launch.json", "--threads=1", "--save-outputs", ".")
    for it in results:
        got, expected = Path(f"{it.name}.npy"), np.load(f"{it.name}.expected.npy")
        limit = TOLERANCES[it.dtype]
        np.testing.assert_allclose(
            np.load(got), expected, limit, limit, equal_nan=False
        )
        got.unlink()


def is_split(config):
    return config.splits > 1


def check_refusal(line, lack):
    try:
        read_layer(run("pumice", "gen", line))
    except Inexpressible as error:
        assert lack in str(error), error
    else:
        raise AssertionError(line)


def main():
    check("gfx942", "-t f16 -g 3 -m 150 -n 40 -k 77 -transA true")
    check("gfx950", "-t i8 -m 40 -n 50 -k 2000 -transB true", is_split)
    check("gfx1100", "-t bf16 -g 2 -m 33 -n 72 -k 40 -transO true")
    check("gfx1201", "-t f32 -m 70 -n 1 -k 1000", is_split)

    image = "-H 9 -W 11 -p 1 -q 1"
    check("gfx942", f"convfp16 -n 2 -c 56 -k 35 {image}")
    check("gfx942", f"convfp16 -n 1 -c 131 -k 20 {image}", is_split)
    check("gfx950", f"conv -n 1 -c 132 -k 20 {image} -u 2 -v 2", is_split)
    check("gfx1100", f"convfp16 -n 2 -c 3 -k 20 {image} -y 7 -x 5 -v 2 -f NHWC")
    check("gfx1201", f"convint8 -n 2 -c 10 -k 36 -g 2 {image} -j 2 -I GNC01")
    check("gfx950", f"convfp16 -n 2 -c 40 -k 24 {image} -f N01GC -I 01NGC -O N01GC")
    check("gfx1201", "conv -n 2 -c 19 -k 21 -H 6 -W 10 -y 1 -x 1")
    check("gfx942", f"conv -n 2 -c 6 -k 6 -g 6 {image} -u 2 -f G0NC1 -I G0NC1")

    check("gfx942", "-t f16 -g 2 -seq_len_q 300 -head_dim_qk 40 -transK true -causal")
    check("gfx950", "-t f16 -seq_len_q 20 -seq_len_k 330 -head_dim_qk 80 -transO true")
    check(
        "gfx1100",
        "-t f16 -g 2 -seq_len_q 7 -seq_len_k 600 -head_dim_v 24 -return_lse",
        is_split,
    )
    check(
        "gfx1201",
        "-t f32 -g 2 -num_heads_q 4 -num_heads_kv 2 -seq_len_q 21 -seq_len_k 45"
        " -head_dim_qk 40 -with-attn-scale -with-attn-bias -transBias -return_lse",
    )
    check("gfx950", "-t f32 -g 3 -seq_len_q 1 -seq_len_k 513 -transK true", is_split)

    check_refusal("conv -F 2", "dy")
    check_refusal("conv -m trans", "transposed")
    check_refusal("-t f8E4M3FN", "f8")
    check_refusal("-t i8 -out_datatype i8", "int8")
    check_refusal("-seq_len_q 64 -split_kv 2 -return_lse", "each part")
    check_refusal("-seq_len_q 64 -sliding_window_look_back 8", "last_key")


if __name__ == "__main__":
    main()

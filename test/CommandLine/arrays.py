# Arrays of types that NumPy lacks, and arrays without axes.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import json
from pathlib import Path

import numpy as np
from pumice_tool import INVALID
from wary import attempt, passes, refuses

RUN = ("pumice", "run", "m.mlir", "--input", "x.npy", "-o", "y.npy")


def save_module(element, lengths="3", strides="1"):
    x = f"!migraphx.shaped<{lengths}x{element}, {strides}>"
    y = f"!migraphx.shaped<{lengths}xf32, 1>"
    Path("m.mlir").write_text(
        f'func.func @f(%x: {x}) -> {y} attributes {{rock.arch = "gfx950"}} {{\n'
        f"  %0 = migraphx.convert %x : {x} to {y}\n  return %0 : {y}\n}}"
    )


def save_bytes(code, data):
    with open("x.npy", "wb") as file:
        header = {"descr": code, "fortran_order": False, "shape": (3,)}
        np.lib.format.write_array_header_1_0(file, header)
        file.write(bytes.fromhex(data))


# What numpy.save writes for these values in the types of ml_dtypes 0.5.4.
for element, code, data, values in [
    ("bf16", "<V2", "803f00c08040", [1, -2, 4]),
    ("f16", "<V2", "803f00c08040", [1, -2, 4]),
    ("f8E5M2", "<f1", "3cc044", [1, -2, 4]),
    ("f8E4M3FN", "<V1", "38c048", [1, -2, 4]),
    ("f8E4M3FNUZ", "<V1", "40c850", [1, -2, 4]),
    ("f8E5M2FNUZ", "<V1", "40c448", [1, -2, 4]),
    ("f8E8M0FNU", "<V1", "7f8081", [1, 2, 4]),
    ("f4E2M1FN", "<V1", "020c06", [1, -2, 4]),
    ("si4", "<V1", "010e04", [1, -2, 4]),
    ("ui4", "<V1", "010e04", [1, 14, 4]),
]:
    save_module(element)
    save_bytes(code, data)
    errors = attempt(*RUN).check().errors
    assert np.load("y.npy").tolist() == values, (element, errors)
    assert ("does not name its element type" in errors) == (code == "<V1"), errors

save_bytes("<V1", "38c048")
refuses(INVALID, "element [0] has more than the 4 bits", *RUN)
for element in ("bf16", "si8"):
    save_module(element)
    refuses(INVALID, "holds untyped bytes", *RUN)

# Integers of the element's own size might be its bits. Others are numbers.
for element, size in [("bf16", 2), ("f8E4M3FN", 1), ("f4E2M1FN", 1)]:
    save_module(element)
    for kind in "iu":
        np.save("x.npy", np.array([1, 2, 4], f"{kind}{size}"))
        refuses(INVALID, "could hold either its bit patterns or numbers", *RUN)
    np.save("x.npy", np.array([1, 2, 4]))
    passes(*RUN)
    assert np.load("y.npy").tolist() == [1, 2, 4]

np.save("x.npy", np.float32(2.5))
for lengths, strides in [("1", "1"), ("3", "0")]:
    save_module("f16", lengths, strides)
    passes(*RUN)
    assert np.load("y.npy").tolist() == [2.5] * int(lengths)
save_module("f16")
refuses(INVALID, "the array has shape (), but", *RUN)


# Launch files take the same.
def simulate(element, lengths, expected):
    save_module(element, lengths)
    passes("pumice", "compile", "m.mlir", "-o", "m.hsaco", "--launch-json", "m.json")
    launch = json.loads(Path("m.json").read_text())
    launch["args"][0]["file"], launch["args"][1]["file"] = "x.npy", "y.npy"
    Path("m.json").write_text(json.dumps(launch))
    np.save("y.npy", np.float32(expected))
    return attempt("pumice", "sim", "m.json")


assert "matches: 1 elements" in simulate("bf16", "1", 2.5).output
save_bytes("<V1", "40c850")
assert "matches: 3 elements" in simulate("f8E4M3FNUZ", "3", [1, -2, 4]).output
assert "holds untyped bytes" in simulate("si8", "3", [1, -2, 4]).errors

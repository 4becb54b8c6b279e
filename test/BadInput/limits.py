# What passes a limit on files or on simulated memory is refused, in under 2 GB.
#
# RUN: rm -rf %t && mkdir %t && %python %s %t

import json
import struct
import sys
from pathlib import Path

import harness
import numpy as np
from pumice_tool import INVALID, UNSUPPORTED
from wary import passes, refuses

folder = Path(sys.argv[1])
COMPILE = ("pumice", "compile", "-", "-o", "-")
RUN = ("pumice", "run", "-")


def relu(lengths, strides, attribute="unit", results=1):
    return f"""
    !t = !migraphx.shaped<{lengths}xf32, {strides}>
    func.func @f(%a: !t) -> ({", ".join(["!t"] * results)})
        attributes {{rock.arch = "gfx942", x = {attribute}}} {{
      %0 = migraphx.relu %a : !t -> !t
      return {", ".join(["%0"] * results)} : {", ".join(["!t"] * results)}
    }}"""


def hollow(name, size):
    with open(folder / name, "wb") as file:
        file.truncate(size)
    return folder / name


# Files, and streams that never end.
big = hollow("big", 1 << 36)
refuses(UNSUPPORTED, "has over 512 MiB", "pumice", "compile", big, "-o", "-")
refuses(UNSUPPORTED, "has over 513 MiB", *RUN, "--input", big, text=relu(1, 1))
refuses(UNSUPPORTED, "has over 1 MiB", "pumice", "sim", big)
with open("/dev/zero") as endless:
    refuses(UNSUPPORTED, "has over 512 MiB", *COMPILE, stdin=endless)

# Text. One bracket is open around the attribute.
passes(*COMPILE, text=relu(1, 1, "[" * 511 + "]" * 511))
passes(*COMPILE, text=relu(1, 1, '"\\"' + "[" * (17 << 20) + '\\\\"'))
for depth in (512, 10**6):
    nested = relu(1, 1, "[" * depth + "]" * depth)
    refuses(UNSUPPORTED, "line 4: brackets nest over 512", *COMPILE, text=nested)
refuses(UNSUPPORTED, "brackets nest over 512", "pumice", "sim", "-", text="[" * 10**6)
decimal = f"dense<[{'1,' * (9 << 20)}2]> : tensor<{(9 << 20) + 1}xi8>"
text = relu(1, 1, decimal)
refuses(UNSUPPORTED, "outside strings passes 16 MiB", *COMPILE, text=text)

# Rank and size.
passes(*COMPILE, text=relu("x".join("1" * 16), "x".join("1" * 16)))
for rank in (17, 10**4):
    ones = "x".join("1" * rank)
    refuses(UNSUPPORTED, "over 16 axes", *COMPILE, text=relu(ones, ones))
refuses(UNSUPPORTED, "over 2^44 elements", *COMPILE, text=relu(2, 2**44))

# Simulated memory.
refuses(UNSUPPORTED, "at most 512 MiB of arrays", *RUN, text=relu(2**26 + 1, 1))
refuses(UNSUPPORTED, "span at most 64 GiB", *RUN, text=relu(2, 2**34))
refuses(UNSUPPORTED, "at most 4 GiB of pages", *RUN, text=relu(2**20, 2**12))
text = relu(2, 2**26 - 1, results=20)
refuses(UNSUPPORTED, "at most 4 GiB of pages", *RUN, text=text)
refuses(UNSUPPORTED, "the reference would hold", *RUN, "--verify", text=relu(2**26, 1))

code = harness.assemble("", "gfx942")
path = harness.write_launch(folder, code, "gfx942", [harness.Output((4,))])
GOOD = json.loads(path.read_text())
SAVE = ("pumice", "sim", path, "--save-outputs", folder)


def describe_output(shape, strides):
    arg = GOOD["args"][0] | {"dtype": "float32", "shape": shape, "strides": strides}
    path.write_text(json.dumps(GOOD | {"args": [arg]}))


for cause, shape, strides in [
    ("512 MiB of arrays", [2**34], [1]),
    ("512 MiB of arrays", [2**62, 2**62], [0, 0]),
    ("64 GiB", [2], [2**36]),
    ("4 GiB of pages", [2**21], [2**12]),
]:
    describe_output(shape, strides)
    refuses(UNSUPPORTED, cause, *SAVE)
describe_output([2, 3], [2**20, 2])
passes(*SAVE)
assert np.load(folder / "arg0.npy").shape == (2, 3)
# These elements overlap so heavily that to visit each would never end.
describe_output([2**16] * 4, [3, 5, 7, 11])
passes("pumice", "sim", path, "--sample")

# A code object's header asks for what the file does not hold.
(table,) = struct.unpack_from("<Q", code, 32)
damaged = bytearray(code)
struct.pack_into("<QQQQ", damaged, table + 56 + 16, 2**30, 0, 0, 2**30)
(folder / GOOD["hsaco"]).write_bytes(damaged)
refuses(INVALID, "a segment has an impossible size", "pumice", "sim", path)
code = harness.assemble(".fill 2100000, 4, 0", "gfx942")
(folder / GOOD["hsaco"]).write_bytes(code)
refuses(UNSUPPORTED, "over 8 MiB of instructions", "pumice", "sim", path)
big.unlink()

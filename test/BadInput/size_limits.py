# Size hints and the sizes of a launch are taken at each limit, and refused past it.
# A refusal names the tensor, the axis and the values.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import json
import re
from pathlib import Path

import numpy as np
from pumice_tool import INVALID, UNSUPPORTED, run
from wary import attempt, passes, refuses

COMPILE = ("pumice", "compile", "-", "--arch=gfx942", "-o=k.hsaco")
BIND = (*COMPILE, "--launch-json=k.json", "--size")


def function(types, hints, body):
    arguments = ", ".join(f"%a{i}: {x}" for i, x in enumerate(types[:-1]))
    return f"""func.func @f({arguments}) -> {types[-1]}
        attributes {{rock.size_hints = {{{hints}}}}} {{
      {body}
      return %y : {types[-1]}
    }}"""


def relu(hints="", shape="?x8xf32, ?x1", unused=0):
    own, other = f"!migraphx.shaped<{shape}>", "!migraphx.shaped<?xf32, ?>"
    body = f"%y = migraphx.relu %a0 : {own} -> {own}"
    return function([own, *[other] * unused, own], hints, body)


def joined(hints):
    t = "!migraphx.shaped<?xf32, 1>"
    body = f"%y = migraphx.concat %a0, %a1 {{axis = 0}} : {t}, {t} -> {t}"
    return function([t] * 3, hints, body)


# Hints.
for key, field, most in [
    ("arg0_length0", "max", 2**30),
    ("arg0_length0", "typical", 2**30),
    ("arg0_length0", "divisor", 2**16),
    ("arg0_stride0", "max", 2**44),
    ("arg0_stride0", "divisor", 2**16),
]:
    passes(*COMPILE, text=relu(f"{key} = {{{field} = {most}}}"))
    for past in (most + 1, f"{2**100} : i128"):
        text = relu(f"{key} = {{{field} = {past}}}")
        refuses(UNSUPPORTED, f"'{key}' is past the limits", *COMPILE, text=text)
passes(*COMPILE, text=relu(f'arg0_length0 = {{name = "{"n" * 64}"}}'))
text = relu(f'arg0_length0 = {{name = "{"n" * 65}"}}')
refuses(INVALID, "use up to 64 letters", *COMPILE, text=text)
# Each unused argument has two sizes, and the others have two or three in all.
passes(*BIND, "arg0_length0=5", text=relu('arg0 = "packed"', unused=127))
refuses(UNSUPPORTED, "over 256 sizes", *COMPILE, text=relu(unused=127))

# A launch file has as many, whatever wrote it.
passes("pumice", "sim", "k.json")
launch = json.loads(Path("k.json").read_text())
launch["args"].append(launch["args"][-1] | {"name": "x", "offset": 8000})
launch["dynamic"]["sizes"].append({"name": "x", "max": 1})
text = json.dumps(launch | {"kernarg_bytes": 8008})
refuses(INVALID, "at most 256 sizes", "pumice", "sim", "-", text=text)

# Sizes at a launch.
for shape, sizes, most, cause in [
    ("?xf32, 1", "arg0_length0=", 2**30, "the limit is 1073741824"),
    ("?x8xf32, ?x1", "arg0_length0=1,arg0_stride0=", 2**44, f"the limit is {2**44}"),
    ("?x8xf32, ?x1", "arg0_length0=2,arg0_stride0=", 2**44 - 8, "spans over 2^44"),
]:
    text = relu(f"arg0_length0 = {{typical = {2**24}}}", shape)
    passes(*BIND, f"{sizes}{most}", text=text)
    refuses(UNSUPPORTED, cause, *BIND, f"{sizes}{most + 1}", text=text)
MATRIX = relu(shape="?x?xf32, ?x1")
for columns, cause in [(2**22, "at most 2^32 threads"), (2**22 + 1, "2^44 elements")]:
    sizes = f"arg0_length0={2**22},arg0_length1={columns}"
    refuses(UNSUPPORTED, cause, *BIND, sizes, text=MATRIX)
passes(*COMPILE, "--launch-json=k.json", text=MATRIX)
TUNE = ("pumice", "tune", "-", "--arch=gfx942")
for command in (TUNE, ("pumice", "sim", "k.json")):
    size = f"--size=arg0_length0={2**30 + 1}"
    refuses(UNSUPPORTED, "the limit is 1073741824", *command, size, text=MATRIX)

# A formula may fill the launch file, which has at most 1 MiB.
launch = json.loads(Path("k.json").read_text())
launch["dynamic"]["grid"] += " + 0" * 250_000
Path("k.json").write_text(json.dumps(launch).ljust(1 << 20))
passes("pumice", "sim", "k.json")
Path("k.json").write_text(json.dumps(launch).ljust((1 << 20) + 1))
refuses(UNSUPPORTED, "has over 1 MiB", "pumice", "sim", "k.json")

# What a broken hint says.
SIZES = "arg0_length0=5,arg1_length0=8"
for hints, sizes, cause in [
    (
        'arg1_length0 = {name = "rows", max = 7}',
        SIZES,
        "'rows' is 8, but the kernel's hints allow at most 7 for the length of axis 0 "
        "of arg1; give arg1_length0 a greater max",
    ),
    (
        "arg0_length0 = {divisor = 2}",
        SIZES,
        "needs a multiple of 2 for the length of axis 0 of arg0",
    ),
    (
        "result0_length0 = {max = 12}",
        SIZES,
        "the length of axis 0 of result0 is 13, but its hint asks for at most 12",
    ),
    (
        "result0_length0 = {divisor = 4}",
        SIZES,
        "the length of axis 0 of result0 is 13, but its hint asks for a multiple of 4",
    ),
    (
        "",
        SIZES + ",result0_length0=9",
        "but must be 13 (arg0_length0 = 5, arg1_length0 = 8)",
    ),
]:
    refuses(INVALID, cause, *BIND, sizes, text=joined(hints))
text = relu('arg0_stride0 = {name = "s"}, result0_stride0 = {name = "s", max = 9}')
cause = "result0_stride0 is 10, but its hint asks for at most 9"
refuses(INVALID, cause, *BIND, "s=10", text=text)
text = passes("pumice", "gen", *"conv -y 5 -dynamic H".split())
cause = "has too few elements, and would give a length of -2"
refuses(INVALID, cause, *BIND, "H=2", text=text)

# A max on the lengths refuses a wide view, and the way out that is given works.
RUN = ("pumice", "run", "-", "--arch=gfx942", "--input=x.npy", "--output=y.npy")
WIDE = f"--size=arg0_stride0={2**28}"
np.save("x.npy", np.arange(16, dtype="f4").reshape(2, 8))
said = attempt(*RUN, WIDE, text=relu("arg0_length0 = {max = 2}"))
said.check(INVALID, "the stride of axis 0 of arg0")
key = re.search(r"give (\w+) a greater max in rock.size_hints", said.errors)[1]
passes(*RUN, WIDE, text=relu(f"arg0_length0 = {{max = 2}}, {key} = {{max = {2**28}}}"))
assert np.array_equal(np.load("y.npy"), np.load("x.npy"))
# Without hints no view is too wide. This one takes 32 GiB of addresses.
Path("y.npy").unlink()
run(*RUN, f"--size=arg0_stride0={2**33}", text=relu())
assert np.array_equal(np.load("y.npy"), np.load("x.npy"))


def doubled(times):
    """Each step about doubles the terms of the length."""
    t = "!migraphx.shaped<?xf32, 1>"
    body = "".join(
        f"""%s{i} = migraphx.slice %a{i} {{axes = [0], starts = [1], ends = [-1]}}
            : {t} -> {t}
        %a{i + 1} = migraphx.concat %s{i}, %a{i} {{axis = 0}} : {t}, {t} -> {t}
        """
        for i in range(times)
    )
    return function([t, t], "", f"{body} %y = migraphx.relu %a{times} : {t} -> {t}")


passes(*COMPILE, "--emit=rock", text=doubled(8))
refuses(UNSUPPORTED, "by over 1000 terms", *COMPILE, text=doubled(9))

# The tiles of one loop.
ROW, ONE = "!migraphx.shaped<?xf32, 1>", "!migraphx.shaped<1xf32, 1>"
body = f"%y = migraphx.reduce_max %a0 {{axes = [0]}} : {ROW} -> {ONE}"
text = function([ROW, ONE], "", body)
SINGLY = "--perf-config=gemm:mPerBlock=1,nPerBlock=1"
passes(*BIND, f"arg0_length0={2**30 - 1}", SINGLY, text=text)
refuses(
    UNSUPPORTED, "under 2^30 tiles", *BIND, f"arg0_length0={2**30}", SINGLY, text=text
)

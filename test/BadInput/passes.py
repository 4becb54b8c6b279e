# Every pass and pipeline that `pumice-opt --help` lists, alone, on IR of every
# stage, whole and damaged. It must leave valid IR, or fail with an error.
#
# RUN: %python %s %corpus/small

import re
import sys
from bisect import bisect_left
from itertools import accumulate
from pathlib import Path

from pumice_tool import DONE, INVALID
from wary import attempt, passes

STEPS = """migraphx-to-rock rock-select-config rock-tile tile-assign-layouts
    tile-remove-layout-conversions tile-lower-reductions tile-stage-through-lds
    tile-pipeline tile-plan-lds tile-insert-barriers tile-lower-buffer-rsrc
    tile-expand thread-remove-dead-code thread-schedule-instructions
    thread-lower-control-flow thread-to-binary""".split()
MARKER = "// -----\n"
GEMM = """
!t = !migraphx.shaped<16x16xf32, 16x1>
func.func @f(%a: !t, %b: !t) -> !t attributes {rock.arch = "gfx942"} {
  %0 = migraphx.dot %a, %b : !t, !t -> !t
  return %0 : !t
}
"""
TILED = (
    'rock.arch = "gfx942", rock.perf_config = "gemm:", tile.waves = 1, tile.grid = 1'
)
# Functions that no stage makes. Each is tried with and without TILED.
STRANGERS = [
    "func.func private @f() ATTRIBUTES",
    "func.func @f() ATTRIBUTES { return }",
    "func.func @f(%a: i32) -> i32 ATTRIBUTES { return %a : i32 }",
    "func.func @f(%a: memref<?xf32>, %b: memref<*xf32>) ATTRIBUTES { return }",
    'func.func @f() ATTRIBUTES { "migraphx.end"() : () -> () }',
    'func.func @f() ATTRIBUTES { "migraphx.op"() ({}) : () -> () \n return }',
    "func.func @f() ATTRIBUTES { llvm.br ^next \n ^next: return }",
    "func.func @f() ATTRIBUTES { func.call @f() : () -> () \n return }",
    "func.func @f() ATTRIBUTES { scf.execute_region { scf.yield } \n return }",
    "llvm.func amdgpu_kernelcc @f() ATTRIBUTES",
    "llvm.func amdgpu_kernelcc @f() ATTRIBUTES { llvm.return }",
    """llvm.func amdgpu_kernelcc @f() ATTRIBUTES {
      scf.execute_region { scf.yield }
      llvm.return
    }""",
    *(
        f"""func.func @f(%a: {kind}) -> {kind} ATTRIBUTES {{
          %0 = arith.addi %a, %a : {kind}
          return %0 : {kind}
        }}"""
        for kind in ("tensor<?xi8>", "tensor<*xi8>", "tensor<0xi8>", "vector<3xindex>")
    ),
    *(
        f"""func.func @f() ATTRIBUTES {{
          %0 = arith.constant dense<1> : {kind}
          "migraphx.use"(%0) : ({kind}) -> ()
          return
        }}"""
        for kind in ("tensor<i8>", "tensor<0xi8>", "tensor<4xindex>")
    ),
]


def opt(text, *flags):
    flags = ("--split-input-file", "--mlir-print-local-scope", *flags)
    return attempt("pumice-opt", *flags, text=text)


def stages(text, steps=STEPS):
    for step in steps:
        yield text
        text = opt(text, f"--{step}").check().output
    yield text


def damage(text):
    for name in sorted(set(re.findall(r"\b(?:rock|tile)\.\w+(?= = )", text))):
        yield text.replace(f"{name} = ", f"other_{name} = ")
        for value in ("[]", "0", "-1 : i128"):
            yield text.replace(f"{name} = ", f"{name} = {value}, other_{name} = ")
    yield text.replace("gfx942", "gfx1100")
    yield re.sub(r", #tile\.layout<[^>]*>", "", text)
    if function := re.search(r"^  \S+\.func .*^  }\n", text, re.M | re.S):
        twin = function[0].replace("@f(", "@g(")
        yield text.replace(function[0], function[0] + twin)


def check(flags, modules):
    """Runs on all modules at once. Returns how many are refused, and the faults."""
    done = opt(MARKER.join(modules), "--verify-each=false", *flags)
    status, errors = done.status, done.errors
    # What LLVM cannot compile ends the tool, with a message.
    has_ended = status == INVALID and "pumice-opt: error: LLVM cannot go on" in errors
    if len(modules) > 1 and (has_ended or status not in (DONE, INVALID)):
        half = len(modules) // 2
        first, second = check(flags, modules[:half]), check(flags, modules[half:])
        return first[0] + second[0], first[1] + second[1]
    if has_ended:
        return 1, []
    if status not in (DONE, INVALID):
        return 0, [f"{flags} crashes on\n{modules[0][:3000]}{errors[:1500]}"]

    results = done.output.split(MARKER)
    assert len(results) == len(modules)
    ends = list(accumulate(module.count("\n") + 1 for module in modules))
    blamed = {
        bisect_left(ends, int(line))
        for line in re.findall(r"^<stdin>:(\d+):\d+: error: ", errors, re.M)
    }
    failed = [index for index, result in enumerate(results) if not result.strip()]
    faults = [
        f"{flags} fails without an error, or passes with one, on\n{modules[index]}"
        for index in blamed.symmetric_difference(failed)
    ]
    again = opt(MARKER.join(filter(str.strip, results)))
    if again.status != DONE:
        faults.append(f"{flags} leaves invalid IR:\n{again.errors[:3000]}")
    return len(failed), faults


modules = ["module {}\n", "module { module {} }\n"]
for stranger in STRANGERS:
    for attributes in ("", f"attributes {{{TILED}}}"):
        modules.append(stranger.replace("ATTRIBUTES", attributes) + "\n")
corpus = Path(sys.argv[1])
modules += stages((corpus / "reduce_gemm_max.mlir").read_text())
# Its thread code is long, and holds nothing new.
modules += stages((corpus / "attn_causal.mlir").read_text(), STEPS[:-3])
for stage in stages(GEMM):
    modules += [stage, *damage(stage)]
# Some damage stops at the verifier, where no pass would see it.
parsed = opt(MARKER.join(modules)).output.split(MARKER)
modules = list(dict.fromkeys(filter(str.strip, parsed)))
assert len(modules) > 150, len(modules)

listing = passes("pumice-opt", "--help").decode().split("Compiler passes to run")[1]
names = re.findall(r"^ {6}--([\w-]+) +-", listing, re.M)
assert {*STEPS, "rock-backend-pipeline"} < set(names), names
faults = []
for name in names:
    refused, found = check([f"--{name}"], modules)
    print(f"{name}: refuses {refused} of {len(modules)}")
    faults += found
sys.exit("\n".join(faults) or None)

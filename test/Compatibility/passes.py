# The last release's passes, pipelines and their options go by the same names, and
# its lists of passes still give a right kernel.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import re

from pumice_tool import run
from stored import RELEASE, check_module, get_source

SOURCE = get_source("reduce_gemm_sum")
unused = set((RELEASE / "passes.txt").read_text().splitlines())


def lower(pipeline, *flags):
    for name, options in re.findall(r"([\w-]+)(?:\{(.*?)\})?", pipeline):
        unused.discard(name)
        for option in options.split():
            unused.difference_update(
                f"{name} {x}" for x in (option, option.split("=")[0])
            )
    return run("pumice-opt", SOURCE, f"--pass-pipeline={pipeline}", *flags)


def check(passes):
    lower(f"builtin.module({passes})", "-o", "lowered.mlir")
    check_module(SOURCE, "lowered.mlir")


# As --dump-pass-pipeline printed it.
dumped = (RELEASE / "pipeline.txt").read_text()
assert "tile.binary" in lower(dumped)
check(dumped.removeprefix("builtin.module(").split(",\n  thread-lower")[0])

OPTIONS = "rock-set-options{arch=gfx1100 perf-config=gemm: needs-config opt-level=3}"
for policy in ("first", "negligible", "cost"):
    tiling = f"{{layout-policy={policy} narrow-loads=false}}"
    check(f"rock-highlevel-pipeline, rock-kernel-pipeline{tiling}")
    check(f"""rock-verify-input, migraphx-to-rock, {OPTIONS}, func.func(
        rock-select-config{tiling}, rock-tile, rock-narrow-redundant-loads,
        tile-hoist-invariants, cse, tile-assign-layouts,
        tile-remove-layout-conversions{{policy={policy}}}, tile-lower-reductions,
        tile-stage-through-lds, tile-pipeline, tile-plan-lds, tile-insert-barriers,
        tile-check-wave-size{{explain=true}}, tile-lower-buffer-rsrc),
        tile-to-thread""")

TILES = "rock-highlevel-pipeline, canonicalize, rock-kernel-pipeline"
for rest in (
    "rock-backend-pipeline",
    "func.func(tile-lower-buffer-rsrc), tile-to-thread, thread-to-hip-binary",
):
    assert "tile.binary" in lower(f"builtin.module({TILES}, {rest})")

assert not unused, unused

# Each is also a flag, which finds its own place in the module.
FLAGS = """--migraphx-to-rock --rock-select-config=keep-tiles --tile-plan-lds
    --tile-insert-barriers --tile-to-thread"""
run("pumice-opt", SOURCE, *FLAGS.split(), "-o", "lowered.mlir")
check_module(SOURCE, "lowered.mlir")

# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Usage: record.py CHECKOUT

Writes the folder `release` with the tools and the library in CHECKOUT/build. It holds
what Pumice 0.1.0 wrote. Nothing there may be edited to make a test pass.
"""

import os
import re
import shutil
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[3] / "utils"))
from pumice_tool import attempt, run  # noqa: E402

# Modules of test/corpus/small, with the chip of each of their lower forms.
MODULES = {
    "attn_lse": {"rock": "gfx942", "tile": "gfx1100"},
    "conv_depthwise_relu6": {"tile": "gfx1030"},
    "gemm_m1": {"tile": "gfx950", "thread": "gfx950"},
    "gg_conv_gemm": {"rock": "gfx942"},
    "quant_int4_weights": {"rock": "gfx1201"},
    "reduce_gemm_max": {"tile": "gfx942"},
    "reduce_gemm_sum": {"rock": "gfx90a"},
}
COMMANDS = ["compile", "explain", "run", "sim", "targets", "tune"]
PIPELINES = [f"--rock-{name}-pipeline" for name in ("highlevel", "kernel", "backend")]

checkout = Path(sys.argv[1]).resolve()
pumice, opt = (checkout / "build/bin" / name for name in ("pumice", "pumice-opt"))
folder = Path(__file__).resolve().with_name("release")
shutil.rmtree(folder, ignore_errors=True)
shutil.copytree(checkout / "capi/include", folder / "include")
os.chdir(folder)


def write(name, lines):
    Path(name).write_text("".join(line + "\n" for line in lines))


def store(name, text, *passes, bytecode=True):
    """From standard input, so that no location names a folder."""
    printed = run(opt, *passes, text=text)
    write(name + ".mlir", [printed.rstrip()])
    if bytecode:
        run(opt, "--emit-bytecode", "-o", name + ".mlirbc", text=printed)


def list_flags(text):
    """From --help: a flag, or `flag=value` for each value of a choice."""
    flags = []
    for line in text.splitlines():
        if match := re.match(r" +(--?[a-z][\w-]*)(=<value>)?", line):
            flag = match[1]
            flags += [] if match[2] else [flag]
        elif match := re.match(r" +(=\w+)", line):
            flags.append(flag + match[1])
    return flags


def list_passes():
    """As entries of a textual pipeline, such as `tile-pipeline` or `name{option}`."""
    text = run(opt, "--help").split("    Passes:\n")[1]
    for entry in re.split(r"^ {6}--", re.split(r"\n  --", text)[0], flags=re.M)[1:]:
        name, rest = entry.split(None, 1)
        if name.startswith(("migraphx", "rock", "tile", "thread")):
            yield from (f"{name} {flag[2:]}" for flag in list_flags(rest))
        yield name


rows = []
for name, forms in MODULES.items():
    source = name + ".migraphx.mlir"
    text = (checkout / f"test/corpus/small/{name}.mlir").read_text()
    store(name + ".migraphx", text)
    for form, arch in forms.items():
        path = f"{name}.{form}.mlir"
        run(pumice, "compile", source, "--emit", form, "--arch", arch, "-o", path)
    found = re.search(r"key: (.*)\nwinner: (.*)", run(pumice, "tune", source))
    rows.append("\t".join(found.groups()))
write("table.tsv", rows)

for dialect in ("Rock", "Tile"):
    text = (checkout / f"test/Dialect/{dialect}/syntax.mlir").read_text()
    store(dialect.lower() + "-ops", text)
store("binary", Path("gemm_m1.migraphx.mlir").read_text(), *PIPELINES)

SUM = "reduce_gemm_sum.migraphx.mlir"
run(pumice, "compile", SUM, "-o", "sum.hsaco", "--launch-json", "sum.json")
run(pumice, "sim", "sum.json", "--stats-json", "stats.json")
for name in ("attn_lse", "reduce_gemm_sum"):
    configs = run(pumice, "tune", name + ".migraphx.mlir", "--list")
    write(name + ".configs", configs.split())

helps = {name: run(pumice, name, "--help") for name in COMMANDS}
write("flags.txt", (f"{x} {flag}" for x in COMMANDS for flag in list_flags(helps[x])))
write("passes.txt", sorted(list_passes()))
dumped = attempt(opt, SUM, *PIPELINES, "--dump-pass-pipeline").check().errors
write("pipeline.txt", [dumped[dumped.index("builtin.module(") :].strip()])
library = checkout / "build/lib/librockCompiler.so"
write("symbols.txt", sorted(run("nm", "-Dj", "--defined-only", library).split()))

# The modules that the last release wrote open whole, and compute what they did.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

from pathlib import Path

from pumice_tool import attempt, run
from stored import RELEASE, check_module, get_source


def find(pattern):
    paths = sorted(RELEASE.glob(pattern))
    assert paths, pattern
    return paths


for form in ("rock", "tile", "thread"):
    for path in find(f"*.{form}.mlir"):
        check_module(get_source(path.name.split(".")[0]), path)
for path in find("*.migraphx.mlir*"):
    run("pumice", "run", path, "--verify")

# Bytecode is read by position, so an op that gains an attribute can lose it.
for path in find("*.mlirbc"):
    text = run("pumice-opt", path.with_suffix(".mlir"))
    assert run("pumice-opt", path) == text, path
    assert text.split() == path.with_suffix(".mlir").read_text().split(), path

# Today's bytecode keeps the attributes that those ops have gained.
INT4 = get_source("quant_int4_weights").read_text().replace("xui8", "xi8")
INT4 = INT4.replace(
    "migraphx.unpack %arg1 {", "migraphx.unpack %arg1 {isUnsigned = true, "
)
PIPELINES = [f"--rock-{name}-pipeline" for name in ("highlevel", "kernel", "backend")]
SPLIT = "--rock-set-options=arch=gfx942 perf-config=gemm:numSplits=2"
HOPPER = "--rock-set-options=arch=sm_90a perf-config=gemm:mPerBlock=64,kPerBlock=64"
HOPPER += ",nPerBlock=64,matrixInstrNonkdim=64,numStages=4"
for attribute, text, passes in [
    ("isUnsigned = true", INT4, []),
    ("workspace_bytes", run("pumice", "gen", "-m=4"), [SPLIT, *PIPELINES]),
    ("dynamic = ", run("pumice", "gen", "-dynamic=m"), PIPELINES),
    ("tensor_maps", run("pumice", "gen", "-t=f16"), [HOPPER, *PIPELINES]),
]:
    text = run("pumice-opt", *passes, text=text)
    assert attribute in text, attribute
    run("pumice-opt", "--emit-bytecode", "-o", "today.mlirbc", text=text)
    assert run("pumice-opt", "today.mlirbc") == text, attribute

# A dialect's version is a section with the number 7, of one byte. Numbers are
# written doubled, plus 1.
data = Path("today.mlirbc").read_bytes()
later = data.replace(b"\x07\x03\x05", b"\x07\x03\x07", 1)
attempt("pumice-opt", text=later).check(1, "cannot read version 3 of the tile")

# The keys and configs that the last release printed are still found and followed.
# client.c looks them up in a table.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

from pumice_tool import run
from stored import RELEASE, build, get_source

rows = (RELEASE / "table.tsv").read_text().splitlines()
sources = sorted(RELEASE.glob("*.migraphx.mlir"))
for source, row in zip(sources, rows, strict=True):
    key, winner = row.rsplit("\t", 1)
    # A stored convolution is a string in `rock` form, and still gives its key.
    name = source.name.split(".")[0]
    for module in (source, *RELEASE.glob(f"{name}.rock.mlir")):
        assert run("pumice", "tune", module, "--key", "--arch=gfx942") == key + "\n"
    run("pumice", "run", source, "--verify", "--perf-config", winner)
    assert build(source, "--perf-config", winner)["perf_config"] == winner

for name in ("attn_lse", "reduce_gemm_sum"):
    configs = (RELEASE / f"{name}.configs").read_text().split()
    assert configs
    for config in configs:
        run("pumice", "run", get_source(name), "--verify", "--perf-config", config)
        assert build(get_source(name), "--perf-config", config)["perf_config"] == config

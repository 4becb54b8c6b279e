# The last release's launch file runs its code object. Today's launch and stats files
# have all that its own had, for the scripts that read them.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import json
import shutil

from pumice_tool import run
from stored import RELEASE, build, check_launch, get_source

SOURCE = get_source("reduce_gemm_sum")


def read(name):
    return json.loads((RELEASE / name).read_text())


def check_keys(old, new, place):
    assert type(old) is type(new), place
    if isinstance(old, dict):
        for key, value in old.items():
            check_keys(value, new.get(key), f"{place}.{key}")


shutil.copy(RELEASE / "sum.hsaco", ".")
check_launch(SOURCE, read("sum.json"))

old = read("sum.json")
new = build(SOURCE, "--perf-config", old["perf_config"])
check_keys(old, new, "launch")
for key in ("arch", "symbol", "wave_size", "kernarg_bytes", "perf_config", "args"):
    assert old[key] == new[key], key

old = read("stats.json")
new = json.loads(run("pumice", "sim", RELEASE / "sum.json", "--stats-json=-"))
check_keys(old, new, "stats")
# The model may improve, but a count of one code object cannot change.
for key in old.keys() - {"model", "modelled_cycles"}:
    assert old[key] == new[key], key

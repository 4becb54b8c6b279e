# Every flag of the last release's tool is used here, as it was used then.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import json
import re
from pathlib import Path

import numpy as np
from pumice_tool import DONE, INVALID, UNAVAILABLE, attempt
from stored import RELEASE, get_source

SUM, LAUNCH = get_source("reduce_gemm_sum"), RELEASE / "sum.json"
CONFIG = json.loads(LAUNCH.read_text())["perf_config"]
unused = set((RELEASE / "flags.txt").read_text().splitlines())


def use(command, *words):
    for word in map(str, words):
        unused.difference_update(f"{command} {x}" for x in (word, word.split("=")[0]))
    return attempt("pumice", command, *words)


def pumice(command, *words):
    return use(command, *words).check().data.decode("latin1")


def read_json(name):
    return json.loads(Path(name).read_text())


for command in sorted({line.split()[0] for line in unused}):
    for flag in ("--help", "--help-list"):
        assert f"pumice {command}" in pumice(command, flag)
assert re.search(r"^gfx1100 +RDNA 3 +32 +64 +wmma ", pumice("targets"), re.M)

for flags, mark in {
    "--emit=hsaco --route=llvm": "\x7fELF",
    "--route=hip": "\x7fELF",
    "--emit=ptx --arch=sm_90": ".target sm_90",
    "--emit=asm": "s_endpgm",
    "--emit=llvm": "define ",
    "--emit=hip": "namespace pumice_kernels::",
    "--emit=thread": "llvm.func",
    "--emit=tile": "tile.dot",
    "--emit=rock": "rock.contract",
}.items():
    assert mark in pumice("compile", SUM, *flags.split(), "-o", "-"), flags

for policy in ("first", "negligible", "cost"):
    flags = [SUM, f"--layout-policy={policy}", "--no-narrow-loads", "--arch", "gfx90a"]
    flags += ["--perf-config", CONFIG]
    pumice("compile", *flags, "-o", "k.hsaco", "--launch-json", "k.json")
    launch = read_json("k.json")
    assert (launch["arch"], launch["perf_config"]) == ("gfx90a", CONFIG)
    assert "gfx90a" in pumice("explain", *flags)
    assert "match" in pumice("run", *flags, "--verify", "--misalign")
    report = pumice("tune", *flags, "--space=quick", "--threads=1", "--device=sim")
    assert re.search(rf"^ +\d+  {CONFIG}$", report, re.M), report
    assert re.search(r"^key: gfx90a\t.*\nwinner: gemm:\S+\n\Z", report, re.M), report
pumice("explain", SUM, "--html", "page.html")
assert "<html" in Path("page.html").read_text()

full, exhaustive = (
    pumice("tune", SUM, "--list", f"--space={x}").split()
    for x in ("full", "exhaustive")
)
assert 6 < len(full) < len(exhaustive) and exhaustive[: len(full)] == full

inputs = []
for name, shape in {"a": (2, 50, 40), "b": (2, 40, 150), "c": (150,)}.items():
    np.save(name, np.ones(shape, np.float32))
    inputs += ["--input", name + ".npy"]
for route in ("llvm", "hip"):
    flags = [f"--route={route}", "--device=sim", "--stats-json", route + ".json"]
    pumice("run", SUM, *inputs, "--output", route + ".npy", *flags)
    assert np.array_equal(np.load(route + ".npy"), np.full((2, 50, 1), 150 * 41))
    assert read_json(route + ".json")["modelled_cycles"] > 0
for seed in (1, 2):
    pumice("run", SUM, "--seed", seed, "--output", f"{seed}.npy")
assert not np.array_equal(np.load("1.npy"), np.load("2.npy"))
for command in ("run", "tune"):
    assert use(command, SUM, "--device=hip").status in (DONE, UNAVAILABLE)

pumice("sim", LAUNCH, "--sample", "--compute-units=2", "--stats-json", "stats.json")
stats = read_json("stats.json")
assert stats["sampled"] and stats["model"]["units"] == 2
assert "s_endpgm" in pumice("sim", LAUNCH, "--profile", "--no-hazards", "--threads=1")
pumice("sim", LAUNCH, "--save-outputs", "saved")
assert np.load("saved/result0.npy").shape == (2, 50, 1)
use("sim", LAUNCH, "--step-limit=5").check(INVALID, "5 instructions")

assert not unused, unused

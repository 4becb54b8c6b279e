# Whatever LLVM makes of some 350 integer and float operations gives the bits
# that the host gives, on edge values and random ones.
#
# RUN: %python %s gfx906 gfx908 gfx90a gfx942 gfx950
# RUN: %python %s gfx1012 gfx1030 gfx1100 gfx1151 gfx1201 gfx1250
#
# Without optimisation there are also calls, spills and flat pointers to scratch.
# RUN: %python %s -O0 gfx90a gfx1201

import ctypes
import sys
import tempfile
from functools import cache
from pathlib import Path

import harness
import numpy as np
import pumice_tool

SOURCE = Path(harness.__file__).with_name("operations.hip")
ITEMS = 1024
rng = np.random.default_rng(1)


def draw(edges, *others):
    """Three words for each item, filled with values of the type of `edges`."""
    count = ITEMS * 3 * 8 // edges.itemsize
    pools = [rng.choice(pool.astype(edges.dtype), count) for pool in (edges, *others)]
    chosen = np.choose(rng.integers(len(pools), size=count), pools)
    return chosen.view(np.uint64).reshape(ITEMS, 3)


def integers():
    powers = np.uint64(1) << np.array([0, 1, 7, 8, 15, 16, 31, 32, 63], np.uint64)
    wide = rng.integers(2**64, size=4096, dtype=np.uint64)
    narrow = wide >> rng.integers(64, size=4096, dtype=np.uint64)
    return draw(np.concatenate([powers, powers - np.uint64(1), -powers]), wide, narrow)


def floats(dtype):
    info = np.finfo(dtype)
    edges = [0, 0.5, 1, 1.5, 2.5, np.inf, np.nan, info.max, info.tiny, info.tiny / 8]
    edges = np.array(edges, dtype)
    anything = np.frombuffer(rng.bytes(32768), dtype)
    finite = anything[np.isfinite(anything)]
    return draw(np.concatenate([edges, -edges]), finite, rng.normal(0, 30, 4096))


INPUTS = np.hstack([integers(), *map(floats, (np.float16, np.float32, np.float64))])


def get_flags(arch):
    return (
        "-std=c++20",
        "-ffp-contract=off",
        f"-DITEMS={ITEMS}",
        f"-DGFX={harness.generation(arch)}",
        f"-DFNUZ={int(arch == 'gfx942')}",
        f"-DHAS_FP8={int(arch in ('gfx942', 'gfx950', 'gfx1201', 'gfx1250'))}",
        f"-DHAS_EXACT_DOT2={int(not arch.startswith(('gfx11', 'gfx1250')))}",
        f"-DHAS_FP4={int(arch == 'gfx950')}",
    )


@cache
def run_on_host(flags):
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "host.so")
        exact = ["-fno-math-errno", "-Xclang", "-ffloat16-excess-precision=none"]
        shared = ["-shared", "-fPIC", "-lm", "-o", library]
        pumice_tool.run("clang", "-xc++", *flags, *exact, SOURCE, *shared)
        out = np.zeros((1000, ITEMS), np.uint64)
        names = (ctypes.c_char_p * len(out))()
        count = ctypes.CDLL(str(library)).reference(INPUTS.ctypes, out.ctypes, names)
        return [name.decode() for name in names[:count]], out[:count]


wrong = 0
level = [word for word in sys.argv[1:] if word.startswith("-O")]
for arch in sys.argv[1 + len(level) :]:
    names, expected = run_on_host(get_flags(arch))
    assert len(names) > 300
    code = harness.compile_hip(SOURCE, arch, *get_flags(arch), *level)
    options = harness.options_for_clang(arch)
    args = [INPUTS, harness.Output(expected.shape, "uint64")]
    for symbol, block in (("divergent", 64), ("uniform", 1))[: 2 - len(level)]:
        shape = {"symbol": symbol, "grid": ITEMS // block, "block": block}
        (got,) = harness.run(code, arch, args, options, **shape).outputs
        for name, mine, theirs in zip(names, got, expected, strict=True):
            for item in np.flatnonzero(mine != theirs)[:1]:
                wrong += 1
                print(f"{arch} {symbol} {name}: item {item} is", end=" ")
                print(f"{mine[item]:#x}, not {theirs[item]:#x}")
sys.exit(wrong > 0)

"""Each means of conversion is used where it should be, and moves the right data."""

import random
import re
import sys

import numpy as np
from tiles import WAVE_SIZES, bits, layout, simulate

folder, arch = sys.argv[1:]
size = WAVE_SIZES[arch]
lanes = size.bit_length() - 1
TYPES = {"f32": np.float32, "f16": np.float16, "i8": np.int8}


def convert(cases):
    """Copies tiles by way of conversions: (shape, element, layout, layout)."""
    arguments, body, arrays = [], [], []
    for i, (shape, element, source, target) in enumerate(cases):
        rows, columns = shape
        buffer = f"memref<{rows * columns}x{element}>"
        index = f"<({rows}, {columns}) -> d0 * {columns} + d1>"
        a, b = (f"tensor<{rows}x{columns}x{element}, {x}>" for x in (source, target))
        arguments += [f"%in{i}: {buffer}", f"%out{i}: {buffer}"]
        body += [
            f"%a{i} = tile.load %in{i} {index} : {buffer} -> {a}",
            f"%b{i} = tile.convert_layout %a{i} : {a} -> {b}",
            f"tile.store %b{i}, %out{i} {index} : {b}, {buffer}",
        ]
        values = np.random.default_rng(i).uniform(-100, 100, shape)
        arrays += [values.astype(TYPES[element])] * 2
    text = f"""func.func @convert({", ".join(arguments)}) attributes
        {{rock.arch = "{arch}", tile.grid = 1, tile.waves = 2}} {{
      {" ".join(body)}
      return
    }}"""
    return simulate(folder, text, arrays)


shape = [32, 32]
order = bits(shape)
threads = order[2 : 3 + lanes]
plain = layout(shape, threads, size)
CROSS_LANE = r"_dpp|permlane|ds_swizzle|ds_bpermute"

# Another order of the registers costs nothing.
renamed = plain.replace("[[0, 1], [0, 2]", "[[0, 2], [0, 1]")
assert renamed != plain
stats, assembly = convert([(shape, "f32", plain, renamed)])
assert stats["instructions"]["lds"] == 0 and not re.search(CROSS_LANE, assembly)


def swap(i):
    swapped = [*threads[:i], order[0], *threads[i + 1 :]]
    return shape, "f32", plain, layout(shape, swapped, size)


# A register bit trades places with a lane bit. Which lane bits need no LDS unit
# depends on the generation.
direct = {"gfx942": [0, 1, 3], "gfx950": [0, 1, 3, 4, 5]}.get(arch, range(5))
stats, assembly = convert([swap(i) for i in direct])
assert stats["instructions"]["lds"] == 0, stats
assert "_dpp" in assembly and ("permlane" in assembly) == (arch != "gfx942")

# The other lane bits borrow the LDS crossbar, but no memory.
swaps = [swap(i) for i in range(lanes) if i not in direct]
if swaps:
    stats, _ = convert(swaps)
    assert stats["lds_bytes_moved"] == 0 and stats["barriers"] == 0, stats

# Without a swizzle, the lanes that read a column would all meet in one bank.
shape = [64, 64]
order = bits(shape)
transposes = []
for element, vector in [("f32", 2), ("f16", 3), ("i8", 4)]:
    by_rows = order[vector : vector + lanes + 1]
    by_columns = (order[6:] + order[vector:6])[: lanes + 1]
    pair = layout(shape, by_rows, size), layout(shape, by_columns, size)
    transposes.append((shape, element, *pair))
stats, _ = convert(transposes)
assert stats["lds_bytes_moved"] > 0 and stats["lds_conflict_cycles"] == 0, stats

# Any two layouts, with copies and repeats. Half of the pairs share their waves.
rng = random.Random(arch)
cases = []
for i in range(18):
    shape = rng.choice([[16, 16], [8, 96], [32, 8], [4, 32]])
    pool = bits(shape) + [[0, 0]] * 2
    source = rng.sample(pool, lanes + 1)
    target = rng.sample(pool, lanes + 1)
    if i % 2:
        pool.remove(source[-1])
        target = [*rng.sample(pool, lanes), source[-1]]
    pair = layout(shape, source, size), layout(shape, target, size)
    cases.append((shape, rng.choice(list(TYPES)), *pair))
convert(cases)

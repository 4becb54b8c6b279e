"""Narrowed loads give the same tiles, and read no address that the original did not."""

import itertools
import random
import re
import sys

import numpy as np
from tiles import opt, simulate

ROWS, COLUMNS, TILES = 8, 32, 4
INDICES = [
    "d0 + s0 * 8",
    "d1",
    "s0",
    "d0 * 16 + (d1 + s0 * 32) floordiv 8",
    "(d1 + s0 * 32 + 4) floordiv 64",
    "d0 floordiv 2 + (d1 floordiv 16) * 4",
]
MASKS = [
    "d0",
    "d1",
    "d1 + s0 * 32",
    "d0 + s0 * 8",
    "d0 + d1",
    "d1 * 3 + s0",
    "d1 mod 4",
]


def evaluate(expression, shape):
    s0, d0, d1 = np.indices([TILES, *shape])
    expression = expression.replace("floordiv", "//").replace("mod", "%")
    return eval(expression, {"s0": s0, "d0": d0, "d1": d1}) + 0 * s0


def addresses(text):
    """What a printed map reads in each workgroup; -1 where it is invalid."""
    match = re.fullmatch(
        r"\((\d+), (\d+)\)(?:\[4\])?(?: -> (.*?))?(?: where (.*))?", text
    )
    shape = [int(match[1]), int(match[2])]
    index = evaluate(match[3] or "0", shape)
    for expression, lo, hi in re.findall(
        r"([^,]*) in \[(-?\d+), (-?\d+)\]", match[4] or ""
    ):
        value = evaluate(expression, shape)
        index[(value < int(lo)) | (value > int(hi))] = -1
    return index


rng = random.Random(0)
maps = []
for index, count, _ in itertools.product(INDICES, range(3), range(3)):
    bounds = []
    for mask in rng.sample(MASKS, count):
        most = evaluate(mask, [ROWS, COLUMNS]).max()
        lo = rng.choice([0, rng.randint(0, most)])
        bounds.append(f"{mask} in [{lo}, {rng.randint(lo, most)}]")
    where = " where " + ", ".join(bounds) if bounds else ""
    maps.append(f"({ROWS}, {COLUMNS})[{TILES}] -> {index}{where}")
maps = list(dict.fromkeys(maps))

tile, size = f"tensor<{ROWS}x{COLUMNS}xf32>", ROWS * COLUMNS
output = f"memref<{len(maps) * TILES * size}xf32>"
body = "\n".join(
    f"""%v{i} = tile.load %in <{text}>[%id] : memref<128xf32> -> {tile}
    tile.store %v{i}, %out <({ROWS}, {COLUMNS})[{TILES}] ->
        d0 * {COLUMNS} + d1 + s0 * {size} + {i * TILES * size}>[%id]
        : {tile}, {output}"""
    for i, text in enumerate(maps)
)
narrowed = opt(
    f"""func.func @loads(%in: memref<128xf32>, %out: {output}) attributes
        {{rock.arch = "gfx1100", tile.grid = {TILES}, tile.waves = 2}} {{
      %id = tile.workgroup_id
      {body}
      return
    }}""",
    "--rock-narrow-redundant-loads",
)

before = [addresses(text) for text in maps]
after = [
    addresses(x) for x in re.findall(r"tile.load %arg0 <(.*?[^-])>[ \[]", narrowed)
]
for text, old, new in zip(maps, before, after, strict=True):
    for group in range(TILES):
        assert set(new[group].ravel()) - {-1} == set(old[group].ravel()) - {-1}, text
smaller = sum(new.size < old.size for old, new in zip(before, after, strict=True))
assert smaller > len(maps) / 2, smaller

data = np.arange(1, 129, dtype=np.float32)
expected = np.where(np.array(before) < 0, np.float32(0), data[np.array(before)])
laid_out = opt(narrowed, "--tile-assign-layouts", "--tile-remove-layout-conversions")
simulate(sys.argv[1], laid_out, [data, expected])

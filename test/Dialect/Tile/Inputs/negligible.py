"""The exact boundary of the `negligible` policy: one dword for each thread.

A column and a larger tile meet in an addition. Both are arguments, and the column
comes first. So it wins under `first`, and under `negligible` if it is large enough.
"""

import re

from tiles import WAVE_SIZES, bits, layout, opt

# The bits of each type, and how it becomes f32. An address counts as 64 bits.
TYPES = {
    "f32": (32, ["arith.negf"]),
    "f16": (16, ["arith.extf"]),
    "i4": (4, ["arith.sitofp"]),
    "i1": (1, ["arith.uitofp"]),
    "index": (64, ["arith.index_cast", "arith.sitofp"]),
}


def kernel(arch, waves, element, rows):
    size = WAVE_SIZES[arch]
    count = (size * waves).bit_length() - 1
    own = layout([rows, 1], (bits([rows, 1]) + [[0, 0]] * count)[:count], size)
    other = [[0, 0]] * (count - 2) + [[0, 1], [0, 2]]
    tile = f"tensor<{rows}x4xf32, {layout([rows, 4], other, size)}>"
    column = f"tensor<{rows}x1xf32, {layout([rows, 1], [[0, 0]] * count, size)}>"

    steps = TYPES[element][1]
    types = [element, *["i32"] * (len(steps) - 1), "f32"]
    types = [f"tensor<{rows}x1x{name}, {own}>" for name in types]
    casts = "\n".join(
        f"%v{i + 1} = {op} %v{i} : {types[i]}"
        + (f" to {types[i + 1]}" if element != "f32" else "")
        for i, op in enumerate(steps)
    )
    # A store to LDS is no anchor: it takes the sum in whichever layout wins.
    lds = f"!tile.lds<1 x {rows * 4} x f32>"
    text = f"""
    func.func @f(%v0: {types[0]}, %tile: {tile})
        attributes {{rock.arch = "{arch}", tile.waves = {waves}}} {{
      {casts}
      %0 = tile.convert_layout %v{len(steps)} : {types[-1]} -> {column}
      %1 = tile.broadcast %0 : {column} -> {tile}
      %2 = arith.addf %1, %tile : {tile}
      %3 = tile.lds_alloc : {lds}
      tile.lds_store %2, %3 <({rows}, 4) -> d0 * 4 + d1> : {tile}, {lds}
      return
    }}"""
    return text, tile


def column_wins(policy, *case):
    text, tile = kernel(*case)
    result = opt(text, f"--tile-remove-layout-conversions=policy={policy}")
    return re.search(r"arith.addf .* : (.*)", result)[1] != tile


for arch, waves, limit in [("gfx1100", 4, 512), ("gfx942", 8, 2048)]:
    for element, (width, _) in TYPES.items():
        rows = limit * 8 // width
        print(arch, element, rows, flush=True)
        assert column_wins("first", arch, waves, element, rows)
        assert not column_wins("negligible", arch, waves, element, rows)
        assert column_wins("negligible", arch, waves, element, rows + 1)

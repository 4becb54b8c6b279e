"""Gathers read what NumPy does, in wide accesses, and nothing where invalid.

Usage: gathers.py FOLDER CHIP [FLAG]...
"""

import itertools
import re
import sys

import numpy as np
from tiles import F16_INSTRUCTIONS, lay_out, simulate

folder, chip, *flags = sys.argv[1:]
rng = np.random.default_rng(0)
SIZE, HUGE = 8192, 1 << 32
# Where the simulator puts the first buffer.
FIRST_ADDRESS = (5 << 40) + 0xFFFFF000
TYPES = {"f32": np.float32, "f16": np.float16, "i8": np.int8, "i64": np.int64}


def run(body, parameters, arrays):
    text = f"""func.func @gather({parameters}) attributes
        {{rock.arch = "{chip}", tile.grid = 1, tile.waves = 2}} {{
      {body}
      return
    }}"""
    return simulate(folder, lay_out(text), arrays, *flags)[1]


def check_elements(element, source, repeats, scale=1):
    """A 16x96 tile, whose offsets are `scale` times a table of shape `repeats`."""
    stored = "i8" if element == "i4" else element
    data = rng.integers(-100, 100, SIZE).astype(TYPES[stored])
    values = data
    if element == "i4":
        values = np.stack([data << 4 >> 4, data >> 4], axis=1).ravel()
    table = rng.integers(8, (values.size - 200) // scale, repeats)
    d0, d1 = np.indices([16, 96])
    valid = (d0 <= 13) & (d1 <= 79)
    # These would lead far outside the buffer, if they were followed.
    table.ravel()[1::5] = -(1 << 33)
    if repeats[0] > 1:
        table[14:] = 1 << 36
    index = table * scale + d0 * 2 + d1 - 8
    valid &= table >= 0
    expected = np.where(valid, values[index * valid], 0).astype(data.dtype)

    buffer = f"memref<{HUGE if source == 'pointer' else SIZE}x{stored}>"
    origin = f"from %data : {buffer}"
    if source == "address":
        origin = ""
        table = np.where(table < 0, table, table * data.itemsize + FIRST_ADDRESS)
    rows, columns = repeats
    offsets, tile = f"tensor<{rows}x{columns}xi64>", f"tensor<16x96x{element}>"
    tables, output = f"memref<{table.size}xi64>", f"memref<1536x{stored}>"
    result = f"tensor<16x96x{stored}>"
    widen = "arith.extsi" if element == "i4" else "arith.bitcast"
    return run(
        f"""%t = tile.load %table <({rows}, {columns}) -> d0 * {columns} + d1>
          : {tables} -> {offsets}
        %scale = arith.constant dense<{scale}> : {offsets}
        %offsets = arith.muli %t, %scale : {offsets}
        %g = tile.gather %offsets <(16, 96) -> d0 * 2 + d1 - 8
          where d0 in [0, 13], d1 in [0, 79]> {origin} : {offsets} -> {tile}
        %r = {widen} %g : {tile} to {result}
        tile.store %r, %out <(16, 96) -> d0 * 96 + d1> : {result}, {output}""",
        f"%data: {buffer}, %table: {tables}, %out: {output}",
        [data, table, expected],
    )


def check_pages(stages, first, last, source):
    """Adds up queries times keys, whose rows of 64 lie in pages of 8."""
    data = rng.integers(-3, 4, SIZE).astype(np.float16)
    queries = rng.integers(-3, 4, [32, 64]).astype(np.float16)
    pages = rng.integers(0, SIZE // 512, 24).astype(np.int32)
    pages[[2, 9]] = -1
    keys = data.reshape(-1, 8, 64)[pages] * (pages >= 0)[:, None, None]
    keys = keys.reshape(6, 32, 64)[first:last].sum(axis=0, dtype=np.float32)
    # No trip may follow the entries past the loop's end.
    pages[last * 4 :] = 1 << 20
    buffer = f"memref<{HUGE if source == 'pointer' else SIZE}xf16>"
    entries, offsets = "tensor<1x32x1xi32>", "tensor<1x32x1xi64>"
    q, k, sums = "tensor<32x1x64xf16>", "tensor<1x32x64xf16>", "tensor<32x32x1xf32>"
    run(
        f"""%c1 = arith.constant 1 : i32
        %first = tile.load %bounds <() -> 0> : memref<2xi32> -> i32
        %last = tile.load %bounds <() -> 1> : memref<2xi32> -> i32
        %zero = arith.constant dense<0.0> : {sums}
        %q = tile.load %queries <(32, 1, 64) -> d0 * 64 + d2> : memref<2048xf16> -> {q}
        %sums = scf.for %i = %first to %last step %c1 iter_args(%old = %zero)
            -> {sums} : i32 {{
          %p = tile.load %pages <(1, 32, 1)[6] -> d1 floordiv 8 + s0 * 4>[%i]
            : memref<24xi32> -> {entries}
          %wide = arith.extsi %p : {entries} to {offsets}
          %size = arith.constant dense<512> : {offsets}
          %offsets = arith.muli %wide, %size : {offsets}
          %k = tile.gather %offsets <(1, 32, 64) -> (d1 mod 8) * 64 + d2>
            from %data : {buffer} : {offsets} -> {k}
          %new = tile.dot %q, %k, %old by "{F16_INSTRUCTIONS[chip]}"
            : {q}, {k} -> {sums}
          scf.yield %new : {sums}
        }} {{tile.stages = {stages}}}
        tile.store %sums, %out <(32, 32, 1) -> d0 * 32 + d1>
          : {sums}, memref<1024xf32>""",
        f"""%data: {buffer}, %queries: memref<2048xf16>, %pages: memref<24xi32>,
          %bounds: memref<2xi32>, %out: memref<1024xf32>""",
        [data, queries, pages, np.int32([first, last]), queries @ keys.T],
    )


for element, source in itertools.product(TYPES, ["descriptor", "pointer", "address"]):
    assembly = check_elements(element, source, (16, 1))
    kind = "buffer" if source == "descriptor" else "global"
    if element in ("f32", "i64"):
        assert re.search(kind + "_load_(dwordx4|b128)", assembly), (element, source)
    assert ("global_load" in assembly) == (kind == "global"), (element, source)
check_elements("f16", "descriptor", (16, 96))
check_elements("f32", "address", (1, 96))
for source, scale in itertools.product(["descriptor", "pointer"], [1, 2]):
    check_elements("i4", source, (16, 1), scale)

for stages in [1, 2, 3, 4]:
    check_pages(stages, 0, 5, "descriptor")
for first, last in [(0, 6), (2, 3), (6, 6)]:
    check_pages(3, first, last, "pointer")

"""One loop fills a buffer in LDS, and later loops read windows of it.

Usage: kept_in_lds.py FOLDER CHIP
"""

import sys

import numpy as np
from tiles import F16_INSTRUCTIONS, lay_out, simulate

folder, chip = sys.argv[1:]
rng = np.random.default_rng(0)
ROWS, TRIPS = 32, 3
WIDTH = 64 * TRIPS
TYPES = {
    "f32": np.float32,
    "f16": np.float16,
    "bf16": np.float32,
    "i32": np.int32,
    "i8": np.int8,
    "f8E4M3FN": np.float32,
}
data = rng.integers(-3, 4, [ROWS, WIDTH])
ROW_MAJOR = f"(32, 1, 64)[{TRIPS}] -> d0 * {WIDTH} + d2 + s0 * 64"


def run(element, pitch, parameters, use, arrays):
    tile, lds = f"tensor<32x1x64x{element}>", f"!tile.lds<1 x {32 * pitch} x {element}>"
    buffer = f"memref<{data.size}x{element}>"
    window = f"(32, 1, 64)[{TRIPS}] -> d0 * {pitch} + d2 + s0 * 64"
    use = use.replace("READ", f"tile.lds_load %lds <{window}>[%i] : {lds} -> {tile}")
    text = f"""func.func @kept(%in: {buffer}, {parameters}) attributes
        {{rock.arch = "{chip}", tile.grid = 1, tile.waves = 4}} {{
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c2 = arith.constant 2 : i32
      %trips = arith.constant {TRIPS} : i32
      %lds = tile.lds_alloc : {lds}
      scf.for %i = %c0 to %trips step %c1 : i32 {{
        %v = tile.load %in <{ROW_MAJOR}>[%i] : {buffer} -> {tile}
        tile.lds_store %v, %lds <{window}>[%i] : {tile}, {lds}
      }}
      {use}
      return
    }}"""
    simulate(folder, lay_out(text), [data.astype(TYPES[element]), *arrays])


def check_copy(element, pitch):
    """Writes the rows out as columns, so that other threads read than wrote."""
    tile, output = f"tensor<32x1x64x{element}>", f"memref<{data.size}x{element}>"
    use = f"""scf.for %i = %c0 to %trips step %c1 : i32 {{
      %v = READ
      tile.store %v, %out <(32, 1, 64)[{TRIPS}] -> d0 + d2 * 32 + s0 * 2048>[%i]
        : {tile}, {output}
    }}"""
    run(element, pitch, f"%out: {output}", use, [data.T.astype(TYPES[element])])


def check_dot(pitch, stages):
    weights = rng.integers(-3, 4, [128, WIDTH])
    a, b, c = "tensor<32x1x64xf16>", "tensor<1x64x64xf16>", "tensor<32x64x1xf32>"
    buffer, output = f"memref<{weights.size}xf16>", "memref<4096xf32>"
    use = f"""scf.for %j = %c0 to %c2 step %c1 : i32 {{
      %zero = arith.constant dense<0.0> : {c}
      %sum = scf.for %i = %c0 to %trips step %c1 iter_args(%old = %zero) -> {c} : i32 {{
        %a = READ
        %b = tile.load %weights <(1, 64, 64)[{TRIPS}, 2] ->
          d1 * {WIDTH} + d2 + s0 * 64 + s1 * {64 * WIDTH}>[%i, %j] : {buffer} -> {b}
        %new = tile.dot %a, %b, %old by "{F16_INSTRUCTIONS[chip]}" : {a}, {b} -> {c}
        scf.yield %new : {c}
      }} {{tile.stages = {stages}}}
      tile.store %sum, %out <(32, 64, 1)[2] -> d0 * 128 + d1 + s0 * 64>[%j]
        : {c}, {output}
    }}"""
    arrays = [weights.astype(np.float16), (data @ weights.T).astype(np.float32)]
    run("f16", pitch, f"%weights: {buffer}, %out: {output}", use, arrays)


def check_reduction(element, combiner, update, identity, expected):
    tile, rows = f"tensor<32x1x64x{element}>", f"tensor<32x1x1x{element}>"
    output = f"memref<32x{element}>"
    use = f"""%init = arith.constant dense<{identity}> : {rows}
    %all = scf.for %i = %c0 to %trips step %c1 iter_args(%old = %init)
        -> {rows} : i32 {{
      %v = READ
      %part = tile.reduce {combiner} %v : {tile} -> {rows}
      %new = arith.{update} %old, %part : {rows}
      scf.yield %new : {rows}
    }}
    tile.store %all, %out <(32, 1, 1) -> d0> : {rows}, {output}"""
    run(element, WIDTH + 8, f"%out: {output}", use, [expected.astype(TYPES[element])])


for element in TYPES:
    check_copy(element, WIDTH + 8)
check_copy("i8", WIDTH + 1)
for pitch, stages in [(WIDTH + 8, 1), (WIDTH + 8, 2), (WIDTH + 1, 3), (WIDTH, 5)]:
    check_dot(pitch, stages)

data = rng.integers(-1000, 0, [ROWS, WIDTH])
data[::2] += 500
check_reduction("i32", "sum", "addi", 0, data.sum(axis=1))
check_reduction("i32", "max", "maxsi", -(1 << 31), data.max(axis=1))
check_reduction("i32", "umax", "maxui", 0, data.astype(np.uint32).max(axis=1))
check_reduction("f32", "max", "maximumf", "0xFF800000", data.max(axis=1))
check_reduction("f32", "maxnum", "maxnumf", "0xFF800000", data.max(axis=1))

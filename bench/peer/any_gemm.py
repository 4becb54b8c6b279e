"""Batched gemms of any shape and strides. Split ones write a result for each part."""

# Triton is not installed where mypy runs, so `triton.jit` has no type there.
# mypy: allow-untyped-decorators

import triton  # type: ignore[import]
import triton.language as tl  # type: ignore[import]
from tiles import below, load, place_tile, store, work_item


@triton.jit
def gemm(
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    batch: tl.constexpr,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    a_strides: tl.constexpr,
    b_strides: tl.constexpr,
    out_strides: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    splits: tl.constexpr,
    chiplets: tl.constexpr,
    staged_store: tl.constexpr,
) -> None:
    """With a `tile_m` of 1 it is a matrix-vector product, without matrix units."""
    down: tl.constexpr = (m + tile_m - 1) // tile_m
    across: tl.constexpr = (n + tile_n - 1) // tile_n
    steps: tl.constexpr = (k + splits * tile_k - 1) // (splits * tile_k)
    item = work_item(batch * splits * down * across, chiplets)
    matrix = item // (down * across * splits)
    part = item // (down * across) % splits
    row, col = place_tile(item % (down * across), down, across)
    rows = row * tile_m + tl.arange(0, tile_m)
    cols = col * tile_n + tl.arange(0, tile_n)
    depth = tl.arange(0, tile_k)
    in_rows = below(rows, m, tile_m, 0)
    in_cols = below(cols, n, tile_n, 1)

    first = part * (steps * tile_k)
    a += matrix * a_strides[0] + first * a_strides[2]
    b += matrix * b_strides[0] + first * b_strides[1]
    a_at = rows[:, None] * a_strides[1] + depth[None, :] * a_strides[2]
    b_at = depth[:, None] * b_strides[1] + cols[None, :] * b_strides[2]
    wide: tl.constexpr = tl.int32 if a.dtype.element_ty == tl.int8 else tl.float32
    if tile_m == 1:
        products = tl.zeros((tile_k, tile_n), wide)
        for step in range(steps):
            summed = below(first + step * tile_k + depth, k, splits * tile_k, 0)
            vector = load(
                a + (row * a_strides[1] + depth[:, None] * a_strides[2]), summed
            )
            products += vector.to(wide) * load(b + b_at, in_cols & summed).to(wide)
            a += tile_k * a_strides[2]
            b += tile_k * b_strides[1]
        acc = tl.sum(products, 0, keep_dims=True)
    else:
        acc = tl.zeros((tile_m, tile_n), wide)
        for step in range(steps):
            reach = first + step * tile_k + depth
            left = load(a + a_at, in_rows & below(reach, k, splits * tile_k, 1))
            right = load(b + b_at, in_cols & below(reach, k, splits * tile_k, 0))
            acc = tl.dot(left, right, acc, input_precision="ieee", out_dtype=wide)
            a += tile_k * a_strides[2]
            b += tile_k * b_strides[1]

    out += matrix * out_strides[0] + part * (batch * m * n)
    mask = in_rows & in_cols
    store(out, rows * out_strides[1], cols * out_strides[2], mask, acc, staged_store)

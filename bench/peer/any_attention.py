"""Flash attention of any shape and strides.

A head is taken as one or two pieces, each a power of two wide, so that one of 80 is
not padded to 128. Strides are those of (batch, head, row, column).
"""

# Triton is not installed where mypy runs, so `triton.jit` has no type there.
# mypy: allow-untyped-decorators

import triton  # type: ignore[import]
import triton.language as tl  # type: ignore[import]
from tiles import below, load, mask_if, store, work_item

LOG2_E = tl.constexpr(1.4426950408889634)


@triton.jit
def _load_piece(
    base: tl.tensor,
    row_offsets: tl.tensor,
    mask: tl.tensor,
    features: tl.tensor,
    stride: tl.constexpr,
    extent: tl.constexpr,
    is_ragged: tl.constexpr,
    axis: tl.constexpr,
) -> tl.tensor:
    """Some features of some rows; the features run along `axis`."""
    at = tl.expand_dims(row_offsets, axis) + tl.expand_dims(features * stride, 1 - axis)
    in_head = mask_if(is_ragged, tl.expand_dims(features < extent, 1 - axis))
    return load(base + at, mask & in_head)


@triton.jit
def _absorb_keys(
    state: tl.tuple,
    held: tl.tuple,
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    scale: tl.tensor,
    bias: tl.tensor,
    rows: tl.tensor,
    in_rows: tl.tensor,
    begin: tl.tensor,
    end: tl.tensor,
    keys: tl.constexpr,
    depth: tl.constexpr,
    width: tl.constexpr,
    q_strides: tl.constexpr,
    k_strides: tl.constexpr,
    v_strides: tl.constexpr,
    scale_strides: tl.constexpr,
    bias_strides: tl.constexpr,
    depths: tl.constexpr,
    widths: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    ragged: tl.constexpr,
    causal: tl.constexpr,
    stages: tl.constexpr,
) -> tuple[tl.tensor, ...]:
    """Fold keys [begin, end) into the online softmax; `peak` is a base-2 exponent."""
    acc, acc_rest, peak, mass = state
    cols = tl.arange(0, tile_n)
    k_at = cols * k_strides[3]
    v_at = cols * v_strides[2]
    k += begin * k_strides[3]
    v += begin * v_strides[2]
    for start in tl.range(begin, end, tile_n, num_stages=stages):
        in_cols = mask_if(ragged, (start + cols < keys)[None, :])
        in_values = mask_if(ragged, (start + cols < keys)[:, None])
        scores = tl.zeros((rows.shape[0], tile_n), tl.float32)
        if tile_k:
            for first in range(0, depth, tile_k):
                chunk = first + tl.arange(0, tile_k)
                left = _load_piece(
                    q,
                    rows * q_strides[2],
                    in_rows,
                    chunk,
                    q_strides[3],
                    depth,
                    depth % tile_k,
                    1,
                )
                right = _load_piece(
                    k, k_at, in_cols, chunk, k_strides[2], depth, depth % tile_k, 0
                )
                scores = tl.dot(left, right, scores, input_precision="ieee")
        else:
            for piece in tl.static_range(len(depths)):
                features = piece * depths[0] + tl.arange(0, depths[piece])
                right = _load_piece(
                    k,
                    k_at,
                    in_cols,
                    features,
                    k_strides[2],
                    depth,
                    piece * depths[0] + depths[piece] > depth,
                    0,
                )
                scores = tl.dot(held[piece], right, scores, input_precision="ieee")
        if scale is not None:
            at = (
                rows[:, None] * scale_strides[2]
                + (start + cols)[None, :] * scale_strides[3]
            )
            scores *= load(scale + at, in_rows & in_cols).to(tl.float32)
        if bias is not None:
            at = (
                rows[:, None] * bias_strides[2]
                + (start + cols)[None, :] * bias_strides[3]
            )
            scores += load(bias + at, in_rows & in_cols).to(tl.float32)
        if causal:
            scores = tl.where(
                cols[None, :] <= (rows - start)[:, None], scores, float("-inf")
            )
        if ragged:
            scores = tl.where(in_cols, scores, float("-inf"))

        new_peak = tl.maximum(peak, tl.max(scores, 1) * LOG2_E)
        odds = tl.exp2(scores * LOG2_E - new_peak[:, None])
        decay = tl.exp2(peak - new_peak)
        mass = mass * decay + tl.sum(odds, 1)
        peak = new_peak
        values = _load_piece(
            v,
            v_at,
            in_values,
            tl.arange(0, widths[0]),
            v_strides[3],
            width,
            widths[0] > width,
            1,
        )
        odds = odds.to(values.dtype)
        acc = tl.dot(odds, values, acc * decay[:, None], input_precision="ieee")
        if len(widths) == 2:
            rest = _load_piece(
                v,
                v_at,
                in_values,
                widths[0] + tl.arange(0, widths[1]),
                v_strides[3],
                width,
                widths[0] + widths[1] > width,
                1,
            )
            acc_rest = tl.dot(
                odds, rest, acc_rest * decay[:, None], input_precision="ieee"
            )
        k += tile_n * k_strides[3]
        v += tile_n * v_strides[2]
    return acc, acc_rest, peak, mass


@triton.jit
def attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    scale: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    lse: tl.tensor,
    batch: tl.constexpr,
    heads: tl.constexpr,
    key_heads: tl.constexpr,
    queries: tl.constexpr,
    keys: tl.constexpr,
    depth: tl.constexpr,
    width: tl.constexpr,
    q_strides: tl.constexpr,
    k_strides: tl.constexpr,
    v_strides: tl.constexpr,
    scale_strides: tl.constexpr,
    bias_strides: tl.constexpr,
    out_strides: tl.constexpr,
    depths: tl.constexpr,
    widths: tl.constexpr,
    causal: tl.constexpr,
    split_diagonal: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    splits: tl.constexpr,
    chiplets: tl.constexpr,
    staged_store: tl.constexpr,
) -> None:
    """Queries stay in registers if `tile_k` is 0, and else are loaded for each tile.

    Each of `splits` parts must have a key, and writes an `out` and an `lse` of its own.
    """
    tl.static_assert(splits == 1 or not causal)
    down: tl.constexpr = (queries + tile_m - 1) // tile_m
    item = work_item(batch * heads * splits * down, chiplets)
    part = item // down % splits
    head = item // (down * splits) % heads
    sample = item // (down * splits * heads)
    # Last rows first: under a causal mask they have the most keys.
    first = (down - 1 - item % down) * tile_m
    rows = first + tl.arange(0, tile_m)
    in_rows = below(rows, queries, tile_m, 0)
    q += sample * q_strides[0] + head * q_strides[1]
    k += sample * k_strides[0] + head // (heads // key_heads) * k_strides[1]
    v += sample * v_strides[0] + head // (heads // key_heads) * v_strides[1]
    if scale is not None:
        scale += sample * scale_strides[0] + head * scale_strides[1]
    if bias is not None:
        bias += sample * bias_strides[0] + head * bias_strides[1]

    held = ()
    if not tile_k:
        for piece in tl.static_range(len(depths)):
            features = piece * depths[0] + tl.arange(0, depths[piece])
            held += (  # type: ignore[assignment]
                _load_piece(
                    q,
                    rows * q_strides[2],
                    in_rows,
                    features,
                    q_strides[3],
                    depth,
                    piece * depths[0] + depths[piece] > depth,
                    1,
                ),
            )
    state = (
        tl.zeros((tile_m, widths[0]), tl.float32),
        tl.zeros((tile_m, widths[len(widths) - 1]), tl.float32),
        tl.full((tile_m,), float("-inf"), tl.float32),
        tl.zeros((tile_m,), tl.float32),
    )

    # Keys from `begin` to `middle` need no mask, and those from there to `end` do. A
    # short run is better off in one pipelined loop.
    share: tl.constexpr = (keys + splits * tile_n - 1) // (splits * tile_n) * tile_n
    whole: tl.constexpr = keys // tile_n * tile_n
    ragged: tl.constexpr = whole != keys
    two_loops: tl.constexpr = split_diagonal and splits == 1 and keys > 4 * tile_n
    begin = 0
    end = keys
    middle = whole
    if causal:
        end = tl.minimum(first + tile_m, keys)
        middle = tl.minimum(first // tile_n * tile_n, whole)
    elif splits > 1:
        begin = part * share
        end = (
            begin + share if share * splits == keys else tl.minimum(begin + share, keys)
        )
    for edge in tl.static_range(2 if two_loops and (causal or ragged) else 1):
        state = _absorb_keys(
            state,
            held,
            q,
            k,
            v,
            scale,
            bias,
            rows,
            in_rows,
            middle if edge else begin,
            middle if two_loops and not edge else end,
            keys,
            depth,
            width,
            q_strides,
            k_strides,
            v_strides,
            scale_strides,
            bias_strides,
            depths,
            widths,
            tile_n,
            tile_k,
            ragged and (edge == 1 or not two_loops),
            causal and (edge == 1 or not two_loops),
            1 if edge else None,
        )

    _, _, peak, mass = state
    out += sample * out_strides[0] + head * out_strides[1]
    out += part * (batch * heads * queries * width)
    for piece in tl.static_range(len(widths)):
        cols = piece * widths[0] + tl.arange(0, widths[piece])
        mask = in_rows & mask_if(
            piece * widths[0] + widths[piece] > width, (cols < width)[None, :]
        )
        result = state[piece] * (1.0 / mass)[:, None]
        store(
            out,
            rows * out_strides[2],
            cols * out_strides[3],
            mask,
            result,
            staged_store,
        )
    if lse is not None:
        lse += ((part * batch + sample) * heads + head) * queries
        logarithm = (peak + tl.log2(mass)) * (1.0 / LOG2_E)
        tl.store(
            lse + rows[:, None],
            logarithm[:, None].to(lse.dtype.element_ty),
            mask=in_rows,
        )


@triton.jit
def merge_parts(
    parts: tl.tensor,
    part_lses: tl.tensor,
    out: tl.tensor,
    lse: tl.tensor,
    total: tl.constexpr,
    queries: tl.constexpr,
    width: tl.constexpr,
    out_strides: tl.constexpr,
    splits: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
) -> None:
    """The second launch of a split attention, over `total` rows of packed parts."""
    rows = tl.program_id(0) * tile_m + tl.arange(0, tile_m)
    cols = tl.arange(0, tile_n)
    in_rows = below(rows, total, tile_m, 0)
    mask = in_rows & below(cols, width, tile_n, 1)
    part_lses += rows[:, None]
    parts += rows[:, None] * width + cols[None, :]
    peak = tl.load(part_lses, mask=in_rows)
    for part in tl.static_range(1, splits):
        peak = tl.maximum(peak, tl.load(part_lses + part * total, mask=in_rows))
    mass = tl.zeros((tile_m, 1), tl.float32)
    acc = tl.zeros((tile_m, tile_n), tl.float32)
    for part in tl.static_range(splits):
        weight = tl.exp(tl.load(part_lses + part * total, mask=in_rows) - peak)
        mass += weight
        acc += weight * tl.load(parts + part * total * width, mask=mask)
    starts = rows // queries * (queries * width) + rows % queries * out_strides[2]
    store(out, starts, cols * out_strides[3], mask, acc * (1.0 / mass), False)
    if lse is not None:
        logarithm = (peak + tl.log(mass)).to(lse.dtype.element_ty)
        tl.store(lse + rows[:, None], logarithm, mask=in_rows)

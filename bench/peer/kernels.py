"""The peer's Triton kernels.

Every extent is a compile-time constant and is a whole number of tiles, so the only
masks are those the mathematics needs: convolution padding and the causal diagonal.
"""

# Triton is not installed where mypy runs, so `triton.jit` has no type there.
# mypy: allow-untyped-decorators

import triton  # type: ignore[import]
import triton.language as tl  # type: ignore[import]

LOG2_E = tl.constexpr(1.4426950408889634)
SQRT_HALF = tl.constexpr(0.7071067811865476)


@triton.jit
def _work_item(count: tl.constexpr, chiplets: tl.constexpr) -> tl.tensor:
    """Number the workgroups so that neighbours share a chiplet, and so an L2 cache."""
    item = tl.program_id(0)
    tl.assume(item >= 0)
    tl.assume(item < count)
    if chiplets > 1 and count % chiplets == 0:
        item = item % chiplets * (count // chiplets) + item // chiplets
    return item


@triton.jit
def _store_tile(
    out: tl.tensor,
    row_starts: tl.tensor,
    cols: tl.tensor,
    tile: tl.tensor,
    staged: tl.constexpr,
) -> None:
    """Store from the accumulator's layout, or through LDS as 128-bit vectors."""
    if staged:
        # The same addresses and values; a transposition stops Triton from eliding the
        # staging.
        tl.store(out + (row_starts[None, :] + cols[:, None]), tl.trans(tile))
    else:
        tl.store(out + (row_starts[:, None] + cols[None, :]), tile)


@triton.jit
def _gemm_tile(
    a: tl.tensor,
    b: tl.tensor,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    b_transposed: tl.constexpr,
    acc_type: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    chiplets: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Return this workgroup's tile of A x B, with its row and column indices."""
    tl.static_assert(m % tile_m == 0 and n % tile_n == 0 and k % tile_k == 0)
    down: tl.constexpr = m // tile_m
    across: tl.constexpr = n // tile_n
    # Walk the output in panels four tiles tall, so that concurrent tiles share
    # operands.
    panel: tl.constexpr = 4 if down % 4 == 0 else 1
    item = _work_item(down * across, chiplets)
    rows = (item // (panel * across) * panel + item % panel) * tile_m + tl.arange(
        0, tile_m
    )
    cols = item // panel % across * tile_n + tl.arange(0, tile_n)
    depth = tl.arange(0, tile_k)

    b_row_stride: tl.constexpr = 1 if b_transposed else n
    b_col_stride: tl.constexpr = k if b_transposed else 1
    a_at = rows[:, None] * k + depth[None, :]
    b_at = depth[:, None] * b_row_stride + cols[None, :] * b_col_stride
    acc = tl.zeros((tile_m, tile_n), acc_type)
    for _ in range(k // tile_k):
        acc = tl.dot(tl.load(a + a_at), tl.load(b + b_at), acc, out_dtype=acc_type)
        a += tile_k
        b += tile_k * b_row_stride
    return acc, rows, cols


@triton.jit
def gemm_f16(
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    chiplets: tl.constexpr,
    staged_store: tl.constexpr,
) -> None:
    """out[m,n] = a[m,k] x b[k,n]."""
    acc, rows, cols = _gemm_tile(
        a, b, m, n, k, False, tl.float32, tile_m, tile_n, tile_k, chiplets
    )
    _store_tile(out, rows * n, cols, acc.to(tl.float16), staged_store)


@triton.jit
def _gelu(x: tl.tensor) -> tl.tensor:
    """The erf GELU, by Abramowitz and Stegun 7.1.26 (erf to within 1.5e-7).

    `tl.erf` would be a weaker peer: it branches for every element, and large tiles
    then spill.
    """
    size = tl.abs(x)
    t = tl.rsqrt(1.0 + 0.3275911 * SQRT_HALF * size)
    t *= t
    series = (((1.061405429 * t - 1.453152027) * t + 1.421413741) * t - 0.284496736) * t
    erfc = (series + 0.254829592) * t * tl.exp2(-0.5 * LOG2_E * x * x)
    return tl.maximum(x, 0.0) - 0.5 * size * erfc


@triton.jit
def gemm_bias_gelu(
    a: tl.tensor,
    b: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    chiplets: tl.constexpr,
    staged_store: tl.constexpr,
) -> None:
    """out[m,n] = gelu(a[m,k] x transpose(b[n,k]) + bias[n]), with the erf GELU."""
    acc, rows, cols = _gemm_tile(
        a, b, m, n, k, True, tl.float32, tile_m, tile_n, tile_k, chiplets
    )
    acc += tl.load(bias + cols).to(tl.float32)[None, :]
    _store_tile(out, rows * n, cols, _gelu(acc).to(tl.float16), staged_store)


@triton.jit
def gemm_i8(
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    chiplets: tl.constexpr,
    staged_store: tl.constexpr,
) -> None:
    """out[m,n] = a[m,k] x transpose(b[n,k]), signed 8-bit to 32-bit."""
    acc, rows, cols = _gemm_tile(
        a, b, m, n, k, True, tl.int32, tile_m, tile_n, tile_k, chiplets
    )
    _store_tile(out, rows * n, cols, acc, staged_store)


@triton.jit
def conv3x3_nhwc_relu(
    image: tl.tensor,
    weights: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    batch: tl.constexpr,
    channels: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
    filters: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    chiplets: tl.constexpr,
    staged_store: tl.constexpr,
) -> None:
    """Implicit gemm: pixels x filters, reducing over (tap, channel)."""
    total: tl.constexpr = batch * height * width
    tl.static_assert(
        total % tile_m == 0 and filters % tile_n == 0 and channels % tile_k == 0
    )
    across: tl.constexpr = filters // tile_n
    item = _work_item(total // tile_m * across, chiplets)
    pixels = item // across * tile_m + tl.arange(0, tile_m)
    cols = item % across * tile_n + tl.arange(0, tile_n)
    depth = tl.arange(0, tile_k)

    # Bit 3*r+s of `padding` is set where tap (r, s) of that pixel falls outside the
    # image.
    x = pixels % width
    y = pixels // width % height
    padding = tl.where(y == 0, 0o007, 0) | tl.where(y == height - 1, 0o700, 0)
    padding |= tl.where(x == 0, 0o111, 0) | tl.where(x == width - 1, 0o444, 0)

    image_at = (pixels[:, None] - width - 1) * channels + depth[None, :]
    weights_at = cols[None, :] * (9 * channels) + depth[:, None]
    steps_per_tap: tl.constexpr = channels // tile_k
    acc = tl.zeros((tile_m, tile_n), tl.float32)
    for step in range(9 * steps_per_tap):
        tap = step // steps_per_tap
        shift = step * tile_k + tap // 3 * ((width - 3) * channels)
        inside = (padding & (1 << tap)) == 0
        patch = tl.load(image + (image_at + shift), mask=inside[:, None], other=0.0)
        acc = tl.dot(patch, tl.load(weights + weights_at), acc)
        weights += tile_k

    acc += tl.load(bias + cols).to(tl.float32)[None, :]
    relu = tl.maximum(acc, 0.0).to(tl.float16)
    _store_tile(out, pixels * filters, cols, relu, staged_store)


@triton.jit
def conv_groupnorm_stats(
    image: tl.tensor,
    weights: tl.tensor,
    bias: tl.tensor,
    mean: tl.tensor,
    mean_square: tl.tensor,
    out: tl.tensor,
    channels: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
    filters: tl.constexpr,
    group_size: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    chiplets: tl.constexpr,
    staged_store: tl.constexpr,
) -> None:
    """NCHW 3x3 convolution + bias, and two moments of each group of output channels.

    Implicit gemm: filters x a run of pixels in one image row, reducing over
    (channel, tap).
    """
    tl.static_assert(
        filters % tile_m == 0 and width % tile_n == 0 and channels % tile_k == 0
    )
    plane: tl.constexpr = height * width
    down: tl.constexpr = filters // tile_m
    item = _work_item(down * (plane // tile_n), chiplets)
    rows = item % down * tile_m + tl.arange(0, tile_m)
    first = item // down * tile_n
    pixels = first + tl.arange(0, tile_n)
    depth = tl.arange(0, tile_k)

    # Bit 3*r+s of `padding` is set where tap (r, s) of that pixel falls outside the
    # image.
    x = pixels % width
    y = first // width
    padding = tl.where(x == 0, 0o111, 0) | tl.where(x == width - 1, 0o444, 0)
    padding |= tl.where(y == 0, 0o007, 0) | tl.where(y == height - 1, 0o700, 0)

    # Eight channels hold 72 consecutive weights, which is nine 16-byte runs. A step
    # takes the same run from several such octets, so the weights load as vectors and
    # the step's whole depth needs only eight (channel, tap) decodings, with no vector
    # division.
    octet = depth // 8
    place = depth % 8
    weights_at = rows[:, None] * (9 * channels) + (octet * 72 + place)[None, :]
    image_at = (octet * (8 * plane))[:, None] + (pixels - width - 1)[None, :]
    acc = tl.zeros((tile_m, tile_n), tl.float32)
    for step in range(9 * channels // tile_k):
        block = step // 9
        run = step % 9
        # Weight 8 * run + place of an octet is 9 * run + (place - run).
        behind = place < run
        tap = tl.where(behind, place - run + 9, place - run)
        tap_row = tap * 11 >> 5  # tap // 3
        shift = tl.where(behind, -plane, 0) + tap_row * (width - 3) + tap
        shift += (block * tile_k + run) * plane
        inside = (padding[None, :] & (1 << tap)[:, None]) == 0
        patch = tl.load(image + (image_at + shift[:, None]), mask=inside, other=0.0)
        runs = tl.load(weights + (block * (9 * tile_k) + run * 8) + weights_at)
        acc = tl.dot(runs, patch, acc)

    result = acc.to(tl.float16) + tl.load(bias + rows)[:, None]
    _store_tile(out, rows * plane, pixels, result, staged_store)

    groups: tl.constexpr = tile_m // group_size
    share: tl.constexpr = 1.0 / (group_size * plane)
    wide = result.to(tl.float32)
    group = item % down * groups + tl.arange(0, groups)
    sums = tl.sum(tl.reshape(tl.sum(wide, 1), (groups, group_size)), 1)
    squares = tl.sum(tl.reshape(tl.sum(wide * wide, 1), (groups, group_size)), 1)
    tl.atomic_add(mean + group, sums * share, sem="relaxed")
    tl.atomic_add(mean_square + group, squares * share, sem="relaxed")


@triton.jit
def _absorb_keys(
    state: tl.tuple,
    queries: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    rows: tl.tensor,
    begin: tl.tensor,
    end: tl.tensor,
    dim: tl.constexpr,
    tile_n: tl.constexpr,
    masked: tl.constexpr,
    stages: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Fold keys [begin, end) into the online softmax; `peak` is a base-2 exponent."""
    acc, peak, mass = state
    scale: tl.constexpr = LOG2_E * dim**-0.5
    cols = tl.arange(0, tile_n)
    features = tl.arange(0, dim)
    k_at = cols[None, :] * dim + features[:, None]
    v_at = cols[:, None] * dim + features[None, :]
    k += begin * dim
    v += begin * dim
    for start in tl.range(begin, end, tile_n, num_stages=stages):
        scores = tl.dot(queries, tl.load(k + k_at))
        if masked:
            scores = tl.where(
                cols[None, :] <= (rows - start)[:, None], scores, float("-inf")
            )
        new_peak = tl.maximum(peak, tl.max(scores, 1) * scale)
        odds = tl.exp2(scores * scale - new_peak[:, None])
        decay = tl.exp2(peak - new_peak)
        mass = mass * decay + tl.sum(odds, 1)
        acc = tl.dot(odds.to(tl.float16), tl.load(v + v_at), acc * decay[:, None])
        peak = new_peak
        k += tile_n * dim
        v += tile_n * dim
    return acc, peak, mass


@triton.jit
def attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    heads: tl.constexpr,
    length: tl.constexpr,
    dim: tl.constexpr,
    causal: tl.constexpr,
    split_diagonal: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    chiplets: tl.constexpr,
    staged_store: tl.constexpr,
) -> None:
    """out = softmax(q x transpose(k) / sqrt(dim)) x v, all [heads, length, dim]."""
    tl.static_assert(length % tile_m == 0 and tile_m % tile_n == 0)
    down: tl.constexpr = length // tile_m
    item = _work_item(heads * down, chiplets)
    head = item // down * (length * dim)
    # Last rows first: under a causal mask they have the most keys.
    first = (down - 1 - item % down) * tile_m
    end = first + tile_m
    rows = first + tl.arange(0, tile_m)
    row_starts = head + rows * dim
    features = tl.arange(0, dim)
    queries = tl.load(q + (row_starts[:, None] + features[None, :]))
    k += head
    v += head

    acc = tl.zeros((tile_m, dim), tl.float32)
    peak = tl.full((tile_m,), float("-inf"), tl.float32)
    mass = tl.zeros((tile_m,), tl.float32)
    state = (acc, peak, mass)
    if not causal:
        state = _absorb_keys(
            state, queries, k, v, rows, 0, length, dim, tile_n, False, None
        )
    elif split_diagonal:
        # The diagonal loop is short, and pipelining it as well costs spills.
        state = _absorb_keys(
            state, queries, k, v, rows, 0, first, dim, tile_n, False, None
        )
        state = _absorb_keys(
            state, queries, k, v, rows, first, end, dim, tile_n, True, 1
        )
    else:
        state = _absorb_keys(
            state, queries, k, v, rows, 0, end, dim, tile_n, True, None
        )
    acc, _, mass = state
    result = (acc * (1.0 / mass)[:, None]).to(tl.float16)
    _store_tile(out, row_starts, features, result, staged_store)

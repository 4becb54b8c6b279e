"""Forward 2-D convolutions of any shape and layout.

An image's strides are those of (batch, group, channel, row, column), and the
weights' of (group, filter, channel, row, column).
"""

# Triton is not installed where mypy runs, so `triton.jit` has no type there.
# mypy: allow-untyped-decorators

import triton  # type: ignore[import]
import triton.language as tl  # type: ignore[import]
from tiles import below, load, mask_if, place_tile, store, work_item


@triton.jit
def _locate(
    pixels: tl.tensor,
    extents: tl.constexpr,
    image_stride: tl.constexpr,
    row_stride: tl.constexpr,
    col_stride: tl.constexpr,
) -> tl.tensor:
    """Offsets of pixels. Axes are merged where they can be, which keeps vectors."""
    width: tl.constexpr = extents[2]
    plane: tl.constexpr = extents[1] * width
    within = pixels if extents[0] == 1 else pixels % plane
    if width == 1:
        at = within * row_stride
    elif extents[1] == 1 or row_stride == width * col_stride:
        at = within * col_stride
    else:
        at = within // width * row_stride + within % width * col_stride
    if extents[0] > 1:
        at += pixels // plane * image_stride
    return at


@triton.jit
def _find_padding(
    pixels: tl.tensor,
    extents: tl.constexpr,
    image: tl.constexpr,
    window: tl.constexpr,
    padding: tl.constexpr,
    stride: tl.constexpr,
    dilation: tl.constexpr,
) -> tl.tensor:
    """Bit r says that the window's row r is padding, and bit 16 + s its column s."""
    bits = tl.zeros_like(pixels)
    for axis in tl.static_range(2):
        place = pixels // extents[2] % extents[1] if axis == 0 else pixels % extents[2]
        for tap in tl.static_range(window[axis]):
            reach = place * stride[axis] + (tap * dilation[axis] - padding[axis])
            if tap * dilation[axis] < padding[axis]:
                bits |= tl.where(reach < 0, 1 << (16 * axis + tap), 0)
            if (extents[1 + axis] - 1) * stride[axis] + tap * dilation[axis] >= image[
                axis
            ] + padding[axis]:
                bits |= tl.where(reach >= image[axis], 1 << (16 * axis + tap), 0)
    return bits


@triton.jit
def _divide(index: tl.tensor, divisor: tl.constexpr, bound: tl.constexpr) -> tl.tensor:
    """For an index below `bound`; a small one needs no wide multiplication."""
    if bound * divisor < 1 << 15:
        quotient = index * ((1 << 15) // divisor + 1) >> 15
    else:
        quotient = index // divisor
    return quotient


@triton.jit
def implicit_gemm(
    x: tl.tensor,
    w: tl.tensor,
    out: tl.tensor,
    groups: tl.constexpr,
    channels: tl.constexpr,
    filters: tl.constexpr,
    extents: tl.constexpr,
    image: tl.constexpr,
    window: tl.constexpr,
    padding: tl.constexpr,
    stride: tl.constexpr,
    dilation: tl.constexpr,
    x_strides: tl.constexpr,
    w_strides: tl.constexpr,
    out_strides: tl.constexpr,
    order: tl.constexpr,
    steps: tl.constexpr,
    pixel_axis: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    splits: tl.constexpr,
    chiplets: tl.constexpr,
    staged_store: tl.constexpr,
) -> None:
    """Pixels x filters if `pixel_axis` is 0, and else filters x pixels.

    `extents` are the output's batch, height and width. Each part takes `steps`.
    """
    total: tl.constexpr = extents[0] * extents[1] * extents[2]
    taps: tl.constexpr = window[0] * window[1]
    filter_axis: tl.constexpr = 1 - pixel_axis
    tile_pixels: tl.constexpr = tile_n if pixel_axis else tile_m
    tile_filters: tl.constexpr = tile_m if pixel_axis else tile_n
    down: tl.constexpr = (total + tile_pixels - 1) // tile_pixels
    across: tl.constexpr = (filters + tile_filters - 1) // tile_filters
    item = work_item(groups * splits * down * across, chiplets)
    group = item // (down * across * splits)
    part = item // (down * across) % splits
    row, col = place_tile(item % (down * across), down, across)
    pixels = row * tile_pixels + tl.arange(0, tile_pixels)
    outputs = col * tile_filters + tl.arange(0, tile_filters)
    in_pixels = below(pixels, total, tile_pixels, pixel_axis)
    in_filters = below(outputs, filters, tile_filters, filter_axis)
    bits = _find_padding(pixels, extents, image, window, padding, stride, dilation)
    bits = tl.expand_dims(bits, filter_axis)

    # A step's channels are `lane`, which is fixed, plus `channel`.
    depth = tl.arange(0, tile_k)
    run: tl.constexpr = 128 // w.dtype.element_ty.primitive_bitwidth
    if order == "taps":
        lane = depth
        w_lane = depth * w_strides[2]
    elif order == "runs":
        lane = depth // run * run
        w_lane = depth // run * (run * taps) + depth % run
        w_lane = tl.max_contiguous(tl.multiple_of(w_lane, run), run)
    else:
        lane = tl.zeros_like(depth)
        w_lane = lane
    x_at = _locate(
        pixels,
        extents,
        x_strides[0],
        stride[0] * x_strides[3],
        stride[1] * x_strides[4],
    )
    x_at -= padding[0] * x_strides[3] + padding[1] * x_strides[4]
    x_at = tl.expand_dims(x_at, filter_axis) + tl.expand_dims(
        lane * x_strides[2], pixel_axis
    )
    w_at = tl.expand_dims(outputs * w_strides[1], pixel_axis) + tl.expand_dims(
        w_lane, filter_axis
    )
    x += group * x_strides[1]
    w += group * w_strides[0]

    reach: tl.constexpr = splits * steps * tile_k
    wide: tl.constexpr = tl.int32 if x.dtype.element_ty == tl.int8 else tl.float32
    acc = tl.zeros((tile_m, tile_n), wide)
    for count in range(steps):
        step = part * steps + count
        block = _divide(step, taps, splits * steps)
        if order == "taps":
            channel = block * tile_k
            tap = step - block * taps
        elif order == "runs":
            # As many channels as a run has weights hold `taps` runs. Each set of them
            # gives its same run, so a step decodes only one run's places.
            place = (step - block * taps) * run + depth % run
            channel = _divide(place, taps, run * taps)
            tap = place - channel * taps
            channel += block * tile_k
        elif w_strides[2] == 1:
            place = step * tile_k + depth
            tap = _divide(place, channels, reach)
            channel = place - tap * channels
        else:
            place = step * tile_k + depth
            channel = _divide(place, taps, reach)
            tap = place - channel * taps
        # Triton must see that these are 0, or it doubts the loads' alignment.
        r = (
            _divide(tap, window[1], taps + tile_k)
            if window[0] > 1
            else tl.zeros_like(tap)
        )
        s = tap - r * window[1] if window[1] > 1 else tl.zeros_like(tap)

        x_shift = (
            channel * x_strides[2]
            + r * (dilation[0] * x_strides[3])
            + s * (dilation[1] * x_strides[4])
        )
        w_shift = channel * w_strides[2] + r * w_strides[3] + s * w_strides[4]
        probe = (1 << r) | (0x10000 << s)
        if order != "taps":
            x_shift = tl.expand_dims(x_shift, pixel_axis)
            probe = tl.expand_dims(probe, pixel_axis)
        if order == "flat":
            w_shift = tl.expand_dims(w_shift, filter_axis)
            in_depth = place < channels * taps
        else:
            in_depth = block * tile_k + lane < channels
        x_mask = mask_if(reach > channels * taps, tl.expand_dims(in_depth, pixel_axis))
        w_mask = mask_if(reach > channels * taps, tl.expand_dims(in_depth, filter_axis))
        if order == "runs":
            w_shift = block * (tile_k * taps) + (step - block * taps) * run
        if padding[0] + padding[1] > 0:
            x_mask = x_mask & ((bits & probe) == 0)
        patch = load(x + (x_at + x_shift), in_pixels & x_mask)
        weights = load(w + w_shift + w_at, in_filters & w_mask)
        if pixel_axis:
            acc = tl.dot(weights, patch, acc, input_precision="ieee", out_dtype=wide)
        else:
            acc = tl.dot(patch, weights, acc, input_precision="ieee", out_dtype=wide)

    out += group * out_strides[1] + part * (groups * filters * total)
    out_at = _locate(pixels, extents, out_strides[0], out_strides[3], out_strides[4])
    mask = in_pixels & in_filters
    if pixel_axis:
        store(out, outputs * out_strides[2], out_at, mask, acc, staged_store)
    else:
        store(out, out_at, outputs * out_strides[2], mask, acc, staged_store)


@triton.jit
def depthwise(
    x: tl.tensor,
    w: tl.tensor,
    out: tl.tensor,
    groups: tl.constexpr,
    extents: tl.constexpr,
    image: tl.constexpr,
    window: tl.constexpr,
    padding: tl.constexpr,
    stride: tl.constexpr,
    dilation: tl.constexpr,
    x_strides: tl.constexpr,
    w_strides: tl.constexpr,
    out_strides: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    chiplets: tl.constexpr,
) -> None:
    """Groups x pixels, where a group has one channel and one filter."""
    total: tl.constexpr = extents[0] * extents[1] * extents[2]
    across: tl.constexpr = (total + tile_n - 1) // tile_n
    item = work_item((groups + tile_m - 1) // tile_m * across, chiplets)
    rows = item // across * tile_m + tl.arange(0, tile_m)
    pixels = item % across * tile_n + tl.arange(0, tile_n)
    in_rows = below(rows, groups, tile_m, 0)
    mask = in_rows & below(pixels, total, tile_n, 1)
    bits = _find_padding(pixels, extents, image, window, padding, stride, dilation)
    x_at = _locate(
        pixels,
        extents,
        x_strides[0],
        stride[0] * x_strides[3],
        stride[1] * x_strides[4],
    )
    x_at = rows[:, None] * x_strides[1] + x_at[None, :]

    wide: tl.constexpr = tl.int32 if x.dtype.element_ty == tl.int8 else tl.float32
    acc = tl.zeros((tile_m, tile_n), wide)
    for r in tl.static_range(window[0]):
        for s in tl.static_range(window[1]):
            shift = (r * dilation[0] - padding[0]) * x_strides[3] + (
                s * dilation[1] - padding[1]
            ) * x_strides[4]
            inside = (bits[None, :] & ((1 << r) | (0x10000 << s))) == 0
            w_at = rows[:, None] * w_strides[0] + (r * w_strides[3] + s * w_strides[4])
            patch = load(
                x + (x_at + shift), mask & mask_if(padding[0] + padding[1] > 0, inside)
            )
            acc += patch.to(wide) * load(w + w_at, in_rows).to(wide)
    out_at = _locate(pixels, extents, out_strides[0], out_strides[3], out_strides[4])
    store(out, rows * out_strides[1], out_at, mask, acc, False)

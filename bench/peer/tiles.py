"""What the kernels for any shape share."""

# Triton is not installed where mypy runs, so `triton.jit` has no type there.
# mypy: allow-untyped-decorators

import triton  # type: ignore[import]
import triton.language as tl  # type: ignore[import]


@triton.jit
def work_item(count: tl.constexpr, chiplets: tl.constexpr) -> tl.tensor:
    """Number the workgroups so that neighbours share a chiplet, and so an L2 cache."""
    item = tl.program_id(0)
    tl.assume(item >= 0)
    tl.assume(item < count)
    if chiplets > 1 and count > chiplets:
        chiplet = item % chiplets
        item = chiplet * (count // chiplets) + item // chiplets
        if count % chiplets != 0:
            item += tl.minimum(chiplet, count % chiplets)
    return item


@triton.jit
def place_tile(
    item: tl.tensor, down: tl.constexpr, across: tl.constexpr
) -> tuple[tl.tensor, tl.tensor]:
    """Walk the output in panels, so that concurrent tiles share operands."""
    panel: tl.constexpr = down if down < 8 else 4
    first = item // (panel * across) * panel
    height = panel if down % panel == 0 else tl.minimum(down - first, panel)
    within = item % (panel * across)
    return first + within % height, within // height


@triton.jit
def mask_if(needed: tl.constexpr, mask: tl.tensor) -> tl.tensor:
    """A mask that is not needed is a constant, which Triton folds away."""
    return mask if needed else tl.full(mask.shape, True, tl.int1)


@triton.jit
def below(
    index: tl.tensor, extent: tl.constexpr, tile: tl.constexpr, axis: tl.constexpr
) -> tl.tensor:
    """The mask of a ragged edge along `axis` of a matrix."""
    return mask_if(extent % tile != 0, tl.expand_dims(index < extent, 1 - axis))


@triton.jit
def load(at: tl.tensor, mask: tl.tensor) -> tl.tensor:
    """Zero where `mask` is false, which costs a buffer load nothing."""
    return tl.load(at, mask=mask, other=0)


@triton.jit
def store(
    out: tl.tensor,
    row_offsets: tl.tensor,
    col_offsets: tl.tensor,
    mask: tl.tensor,
    tile: tl.tensor,
    staged: tl.constexpr,
) -> None:
    """Store from the accumulator's layout, or through LDS as 128-bit vectors."""
    tile = tile.to(out.dtype.element_ty)
    if staged:
        # A transposition stops Triton from eliding the staging.
        at = out + (row_offsets[None, :] + col_offsets[:, None])
        tl.store(at, tl.trans(tile), mask=tl.trans(mask))
    else:
        tl.store(out + (row_offsets[:, None] + col_offsets[None, :]), tile, mask=mask)


@triton.jit
def sum_parts(
    parts: tl.tensor,
    out: tl.tensor,
    span: tl.constexpr,
    splits: tl.constexpr,
    tile: tl.constexpr,
) -> None:
    """The second launch of a split gemm or convolution. Each part lies like `out`."""
    at = tl.program_id(0) * tile + tl.arange(0, tile)
    mask = mask_if(span % tile != 0, at < span)
    total = tl.load(parts + at, mask=mask)
    for part in tl.static_range(1, splits):
        total += tl.load(parts + part * span + at, mask=mask)
    tl.store(out + at, total.to(out.dtype.element_ty), mask=mask)

"""The configs that an autotuner is given for a layer: six, if its shape has as many.

Tiles come from a ladder, cut to the shape. The list is built around the largest one
that still gives nearly every compute unit a workgroup.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from configs import TARGETS, USUAL, Config
from shapes import Attention, Convolution, Gemm, Layer, cover, cut_head

LENGTH = 6
LADDER = (
    (256, 256),
    (256, 128),
    (128, 128),
    (128, 64),
    (64, 64),
    (64, 32),
    (32, 32),
    (32, 16),
    (16, 16),
)
MOST_SPLITS = 32


def _fit_kpack(config: Config, depth_bytes: int) -> Config:
    """Triton can get a product wrong whose depth is less than two packs."""
    return config if depth_bytes >= 64 else replace(config, kpack=1)


def _fit_splits(wanted: int, steps: int) -> int:
    """No part is empty, and equal parts are worth having a few less."""
    wanted = max(1, min(wanted, steps, MOST_SPLITS))
    equal = max(splits for splits in range(1, wanted + 1) if steps % splits == 0)
    if equal >= 0.75 * wanted:
        return equal
    return math.ceil(steps / math.ceil(steps / wanted))


def _load_through_registers(config: Config) -> Config:
    """gfx950's loads to LDS suit neither gathers nor f32, which lacks buffer loads."""
    return replace(config, async_copy=False, in_thread_transpose=True)


def _has_matrix_units(arch: str, width: int) -> bool:
    return TARGETS[arch].wave_size == 64 or width < 4


def _find_filling(counts: Iterable[int], arch: str, each: float = 0.75) -> int:
    """The first of some rising numbers of workgroups to fill the chip, or the last."""
    enough = [count >= each * TARGETS[arch].compute_units for count in counts]
    return enough.index(True) if any(enough) else len(enough) - 1


@dataclass(frozen=True)
class Product:
    """A gemm, explicit or implicit. A gathered operand is loaded element by element."""

    arch: str
    batch: int
    m: int
    n: int
    width: int
    count_steps: Callable[[int], int]
    is_gathered: bool = False

    @property
    def is_slow(self) -> bool:
        """Whether a step takes far longer than one of a plain 16-bit gemm."""
        return self.is_gathered or not _has_matrix_units(self.arch, self.width)

    def count_tiles(self, tile: tuple[int, ...]) -> int:
        return self.batch * math.ceil(self.m / tile[0]) * math.ceil(self.n / tile[1])

    def list_tiles(self) -> list[tuple[int, int]]:
        def cut(m: int, n: int) -> tuple[int, int]:
            return min(m, cover(self.m)), min(n, cover(self.n))

        def waste(tile: tuple[int, int]) -> tuple[float, int]:
            area = tile[0] * tile[1]
            padded = self.count_tiles(tile) * area / (self.batch * self.m * self.n)
            return round(padded, 1), -area

        # The largest accumulators fit only with CDNA's registers and vector loads.
        is_roomy = TARGETS[self.arch].wave_size == 64
        first = 2 - is_roomy - (self.width < 4 and not self.is_gathered)
        tiles = (min(cut(b, a), cut(a, b), key=waste) for a, b in LADDER[first:])
        return list(dict.fromkeys(tiles))

    def configure(self, tile: tuple[int, int], splits: int = 1) -> Config:
        """As deep a step as the LDS and the registers hold without strain."""
        m, n = tile
        is_cdna = TARGETS[self.arch].wave_size == 64
        if not _has_matrix_units(self.arch, self.width):
            waves = 8 if m * n >= 128 * 64 else 4
            deepest = 16 if m * n >= 64 * 32 else 32
        else:
            waves = 8 if m * n > 128 * 128 else 4
            room = (64 if m * n > 128 * 128 else 32) << (10 if is_cdna else 9)
            deepest = min(room // (m + n), 512) // self.width
            if self.is_gathered:
                threads = waves * TARGETS[self.arch].wave_size
                deepest = min(deepest, max(32, 32 * threads // max(m, n)))
        shallowest = 32 if self.width == 1 else 16
        depths = [
            d for d in (512, 256, 128, 64, 32, 16) if d <= max(deepest, shallowest)
        ]
        least = self.count_steps(shallowest) * shallowest
        depth = next(d for d in depths if self.count_steps(d) * d <= 1.15 * least)
        steps = self.count_steps(depth)
        splits = _fit_splits(splits, steps)
        config = USUAL[self.arch]((m, n, depth), waves, splits=splits)
        config = _fit_kpack(config, depth * self.width)
        # Triton applies its ping-pong schedule to this tile only with one pack.
        if m * n == 256 * 256:
            config = replace(config, kpack=1)
        # A number of waves for each SIMD is also a cap, which would hurt small tiles.
        if m * n < 128 * 128:
            config = replace(config, waves_per_eu=0)
        if self.is_gathered or self.width == 4:
            return _load_through_registers(config)
        if config.async_copy and m * n <= 128 * 128:
            return replace(config, num_stages=3)
        return config

    def list_splits(self, tiles: Iterable[tuple[int, int]]) -> list[Config]:
        """Tiles that fill the chip with parts of the depth, if it is long."""
        most = self.count_steps(16) * 16 // (32 if self.is_slow else 128)
        room = 2 * TARGETS[self.arch].compute_units
        configs = [
            self.configure(tile, min(room // self.count_tiles(tile), most))
            for tile in dict.fromkeys(tiles)
        ]
        return [config for config in configs if config.splits > 1 and most >= 6]

    def list_configs(self) -> Iterator[Config]:
        """The likeliest first."""
        tiles = self.list_tiles()
        # With RDNA's short steps, it takes more workgroups to hide the loads.
        each = 0.75 if TARGETS[self.arch].wave_size == 64 or self.is_slow else 1.5
        at = _find_filling(map(self.count_tiles, tiles), self.arch, each)
        plain = [self.configure(tile) for tile in tiles]
        usual, (m, n) = plain[at], tiles[at]
        yield usual
        # The smaller the tiles that fill the chip, the more there is in splitting.
        is_starved = m * n <= (64 * 32 if self.is_slow else 32 * 32)
        backs = (2, 4, 3, 1) if is_starved else (2,)
        splits = self.list_splits(tiles[max(at - back, 0)] for back in backs)
        yield from splits[: 3 if self.count_steps(16) * 16 >= 2048 else 2]
        yield from plain[at + 1 : at + 2]
        yield from plain[max(at - 1, 0) : at]
        yield from self.vary(usual)
        yield from plain[at + 2 : at + 3]
        for config in plain[at + 1 : at + 2]:
            yield from self.vary(config)
        yield from reversed(plain[:at])
        yield from plain[at:]
        yield from _vary_waves(usual)

    def vary(self, config: Config) -> Iterator[Config]:
        """Other likely ways to run a tile."""
        m, n, depth = config.tile
        is_cdna = TARGETS[self.arch].wave_size == 64
        if config.async_copy:
            yield replace(_load_through_registers(config), num_stages=2)
        elif m * n <= 128 * 128 and self.count_steps(depth) > 1:
            fits = (m + n) * 2 * depth * self.width <= TARGETS[self.arch].lds_limit
            if fits and (is_cdna or m * n <= 128 * 64):
                yield replace(config, tile=(m, n, 2 * depth))
        if is_cdna and min(m, n) >= 64:
            yield replace(config, matrix_instr_nonkdim=32)
        if not is_cdna and config.num_warps == 4:
            yield replace(config, num_warps=8)
        if depth > 32:
            shallow = replace(config, tile=(m, n, depth // 2))
            yield _fit_kpack(shallow, depth // 2 * self.width)


def _vary_waves(config: Config) -> Iterator[Config]:
    for stages in (2, 1):
        for waves in (1, 2, 4):
            yield replace(config, num_warps=waves, num_stages=stages)


def _list_vector_products(
    product: Product, is_depth_contiguous: bool
) -> Iterator[Config]:
    """For one row. Each thread takes 64 bytes of the matrix in a step."""
    target = TARGETS[product.arch]
    elements = 4 * target.wave_size * 64 // product.width
    columns = [size // product.width for size in (16, 64, 256)]
    for index, most in enumerate((1, 4, 16) if is_depth_contiguous else columns):
        n = min(most, cover(product.n, 1))
        depth = min(elements // n, cover(16 * product.count_steps(16)))
        wanted = 2 * target.compute_units // product.count_tiles((1, n))
        splits = _fit_splits(wanted, product.count_steps(depth))
        yield Config((1, n, depth), 4, splits=splits if index else 1)


def _list_gemm(gemm: Gemm, arch: str) -> Iterator[Config]:
    batch, m, n = gemm.out.shape
    m, n = (n, m) if gemm.is_transposed else (m, n)
    k = gemm.a.shape[2]
    product = Product(arch, batch, m, n, gemm.a.width, lambda d: math.ceil(k / d))
    if m == 1:
        stride = gemm.a.strides[2] if gemm.is_transposed else gemm.b.strides[1]
        yield from _list_vector_products(product, is_depth_contiguous=stride == 1)
    yield from product.list_configs()


def _list_convolution(conv: Convolution, arch: str) -> Iterator[Config]:
    if not conv.is_depthwise:
        is_pointwise = conv.taps == 1 and conv.stride == (1, 1)
        has_vectors = conv.is_channels_last or (
            is_pointwise and math.prod(conv.x.shape[-2:]) * conv.x.width % 16 == 0
        )
        product = Product(
            arch,
            conv.groups,
            *conv.matrix,
            conv.x.width,
            conv.count_steps,
            not has_vectors,
        )
        yield from product.list_configs()
        return
    for share in (1, 2, 4, 8):
        size = 4 * TARGETS[arch].wave_size * share
        run = cover(conv.groups, 1) if conv.x.strides[1] == 1 else 1
        for rows in (min(run, 64), 4 if run == 1 else 16):
            if share in (1, 2) or rows != 4:
                yield Config((rows, min(size // rows, cover(conv.pixels))), 4)
    yield from _vary_waves(Config((1, 64), 1))


def _list_attention(layer: Attention, arch: str) -> Iterator[Config]:
    batch, heads, queries, depth = layer.q.shape
    keys, width = layer.v.shape[2:]
    target, head_bytes = TARGETS[arch], max(depth, width) * layer.q.width
    is_cdna = target.wave_size == 64
    has_matrix = _has_matrix_units(arch, layer.q.width)

    def count_tiles(m: int) -> int:
        return batch * heads * math.ceil(queries / m)

    # Where the queries would not stay in registers, they are loaded in chunks. Without
    # matrix units each thread holds whole rows of them.
    if not has_matrix:
        chunk, tallest = 16 if depth > 32 else 0, 64
    elif head_bytes > (1024 if is_cdna else 512):
        chunk, tallest = 128, 64
    else:
        chunk, tallest = 0, 64 if head_bytes > 512 and layer.q.width == 2 else 128

    def configure(m: int, n: int, stages: int, splits: int = 1) -> Config:
        n = min(max(n, 16), cover(keys))
        # A wave takes whole rows, as many as its matrix instruction has.
        side = 32 if is_cdna and m >= 128 and n >= 32 and head_bytes <= 256 else 16
        waves = 8 if width > 256 and not is_cdna else max(m // side, 4)
        splits = _fit_splits(splits, math.ceil(keys / n))
        config = USUAL[arch]((m, n, chunk), waves, num_stages=stages, splits=splits)
        if layer.q.width == 4:
            config = _load_through_registers(config)
        if m < 16:
            config = replace(config, tile=(m, n, 16 if depth > 32 else 0))
        return replace(
            _fit_kpack(config, min(n, *cut_head(depth)) * layer.q.width),
            matrix_instr_nonkdim=side if is_cdna else 0,
            waves_per_eu=2 if is_cdna and head_bytes <= 512 and m >= 16 else 0,
            staged_store=False,
        )

    heights = [m for m in (128, 64, 32, 16) if m <= min(tallest, cover(queries))]
    # Matrix instructions for f32 are too slow to be spent on empty rows.
    if queries < (4 if has_matrix else 16) and layer.q.width == 4:
        heights = [cover(queries, 1)]
    at = _find_filling(map(count_tiles, heights), arch)
    # Tall tiles spill where the queries come in chunks.
    if chunk and not is_cdna and heights[at] == 64:
        at += 1
    m = heights[at]
    # A tile of keys and one of values take about half of the LDS.
    n = min(64 if is_cdna else 32, cover(target.lds_limit // 4 // head_bytes + 1) // 2)
    n = max(n, 32 if chunk and head_bytes <= 1024 else 16)
    if m < 16 and head_bytes <= 512:
        n = 64
    # Twice as many keys, pipelined if the LDS has room for that.
    wide = (2 * n, 2 if 4 * n * head_bytes <= target.lds_limit // 2 else 1)
    usual = configure(m, n, 2)
    yield usual
    if not has_matrix and m >= 32 and head_bytes <= 512:
        # With few waves each thread has a block of scores, and reuses what it reads.
        for height, waves in ((32, 1), (64, 2), (16, 1)):
            yield replace(usual, tile=(height, 16, 8), num_warps=waves)
    yield configure(m, *wide)
    most = keys * head_bytes >> 14
    if (
        not layer.causal
        and most >= 4
        and (keys >= 512 or count_tiles(m) < target.compute_units / 4)
    ):
        tall = heights[max(at - 2, 0)]
        for height, (side, stages), fill in (
            (tall, (n, 2), 2),
            (tall, wide, 1),
            (m, (n, 2), 4),
        ):
            wanted = fill * target.compute_units // count_tiles(height)
            if wanted > 1:
                yield configure(height, side, stages, min(wanted, most))
    neighbours = heights[max(at - 1, 0) : at] + heights[at + 1 : at + 2]
    for height in neighbours:
        yield configure(height, n, 2)
    yield configure(m, n // 2, 2)
    for height in neighbours[:1]:
        yield configure(height, *wide)
    yield configure(m, n, 1)
    yield replace(usual, num_warps=8 if usual.num_warps == 4 else 2)
    yield from _vary_waves(usual)


def shortlist(layer: Layer, arch: str) -> list[Config]:
    if isinstance(layer, Gemm):
        configs = _list_gemm(layer, arch)
    elif isinstance(layer, Convolution):
        configs = _list_convolution(layer, arch)
    else:
        configs = _list_attention(layer, arch)
    return list(dict.fromkeys(configs))[:LENGTH]
